/* Shares whose other end is malformed, or has another protocol version. */
#include "ipc/endpoint.h"
#include "ipc/protocol.h"
#include "ipc/socket.h"
#include "library/share_fixture.h"

#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* One side of a connection, which the test drives in place of the library. */
typedef struct fake_peer {
    int socket_fd;
    txf_buffer *slot_locks;
} fake_peer;

static fake_peer connect_fake_subscriber(void)
{
    int directory_fd = TXF_NO_FD;
    ASSERT_OK(txf_directory_open(&directory_fd, &error));
    fake_peer peer = {.socket_fd = txf_endpoint_connect(directory_fd, get_share_name())};
    close(directory_fd);
    ASSERT(peer.socket_fd != TXF_NO_FD);
    return peer;
}

/* Returns whether the publisher accepted the subscription, in which case it sets `slot_locks`. */
static bool receive_welcome_message(fake_peer *peer)
{
    ASSERT(poll(&(struct pollfd){.fd = peer->socket_fd, .events = POLLIN}, 1, TEST_TIMEOUT_MS) ==
           1);
    txf_frame_message message = {};
    int locks_fd = TXF_NO_FD;
    if (txf_socket_receive(peer->socket_fd, &message, sizeof message, &locks_fd) != TXF_OK ||
        locks_fd == TXF_NO_FD)
        return false;
    ASSERT_OK(
        txf_host_memory_map_fd(locks_fd, sizeof(txf_slot_locks), true, &peer->slot_locks, &error));
    close(locks_fd);
    return true;
}

/* `subscriber` connects only while it is waiting for a frame. */
static fake_peer accept_as_fake_publisher(const txf_endpoint *endpoint, txf_stream *subscriber)
{
    fake_peer peer = {};
    txf_frame frame;
    while ((peer.socket_fd = txf_directory_accept(endpoint->listener_fd)) == TXF_NO_FD)
        txf_stream_acquire(subscriber, &frame, &replace_frame, 5, nullptr);
    return peer;
}

static void send_welcome_message(fake_peer *peer)
{
    txf_frame_message message = {.version = TXF_PROTOCOL_VERSION};
    ASSERT_OK(txf_host_memory_create(sizeof(txf_slot_locks), true, &peer->slot_locks, &error));
    ASSERT_OK(
        txf_socket_send(peer->socket_fd, &message, sizeof message, peer->slot_locks->handle.fd));
}

static void close_fake_peer(fake_peer *peer)
{
    close(peer->socket_fd);
    txf_buffer_release(&peer->slot_locks);
}

static void expect_published_frame(txf_stream *publisher, txf_stream *subscriber,
                                   const test_case *test, uint64_t seed)
{
    test_image content = test_image_create(130, 40, seed);
    publish_frame(publisher, test->from->source, content, nullptr);
    expect_frame(subscriber, content);
    test_image_free(content);
}

/* The fake subscriber locks every slot, with invalid lock words, and then sends an
 * invalid message. */
static void test_malformed_subscriber_affects_no_other(const test_case *test)
{
    txf_stream *publisher =
        open_share((txf_stream_desc){test->from->source, .routes = TXF_ROUTE_PACKED});
    fake_peer peer = connect_fake_subscriber();
    txf_subscribe_message message = {TXF_PROTOCOL_VERSION, .needs_every_frame = true};
    ASSERT_OK(txf_socket_send(peer.socket_fd, &message, sizeof message, TXF_NO_FD));
    ASSERT(receive_welcome_message(&peer));
    txf_stream *subscriber = open_share((txf_stream_desc){.to = test->to->sink});
    wait_for_peer_count(publisher, 2);
    for (uint64_t i = 0; i < 40; i++) {
        memset(peer.slot_locks->host_address, 0xFF, sizeof(txf_slot_locks));
        expect_published_frame(publisher, subscriber, test, i);
    }
    ASSERT(write(peer.socket_fd, "invalid", 7) == 7);
    wait_for_peer_count(publisher, 1);
    close_fake_peer(&peer);
    txf_stream_close(subscriber);
    txf_stream_close(publisher);
}

/* The message has any size and content, and may carry an unexpected descriptor. */
static void send_random_subscribe_message(const fake_peer *peer, uint64_t *seed)
{
    int fds[] = {STDIN_FILENO, peer->socket_fd, TXF_NO_FD};
    uint32_t words[16];
    test_image_fill_noise((test_image){TXF_COUNT(words), 1, words}, *seed);
    if (get_random_below(seed, 4))
        words[0] = TXF_PROTOCOL_VERSION;
    size_t size = get_random_below(seed, 3) ? sizeof(txf_subscribe_message)
                                            : get_random_below(seed, sizeof words);
    /* It fails if the publisher has already disconnected. */
    txf_socket_send(peer->socket_fd, words, size, fds[get_random_below(seed, TXF_COUNT(fds))]);
}

static void test_fuzzed_subscriptions_affect_no_other(const test_case *test)
{
    uint64_t seed = 11;
    txf_stream *publisher =
        open_share((txf_stream_desc){test->from->source, .delivery = TXF_DELIVER_NEWEST});
    txf_stream *subscriber = open_share((txf_stream_desc){.to = test->to->sink});
    wait_for_peer_count(publisher, 1);
    for (uint64_t round = 0; round < 4 * get_fuzz_round_count(); round++) {
        fake_peer peer = connect_fake_subscriber();
        for (uint32_t i = 1 + get_random_below(&seed, 3); i > 0; i--)
            send_random_subscribe_message(&peer, &seed);
        if (receive_welcome_message(&peer))
            test_image_fill_noise(
                (test_image){sizeof(txf_slot_locks) / 4, 1, (void *)peer.slot_locks->host_address},
                seed);
        expect_published_frame(publisher, subscriber, test, round);
        close_fake_peer(&peer);
    }
    wait_for_peer_count(publisher, 1);
    txf_stream_close(subscriber);
    txf_stream_close(publisher);
}

/* Small values are as likely as large ones, so that many are nearly valid. */
static uint32_t get_random_field(uint64_t *seed, uint32_t shift_limit)
{
    uint32_t value = get_random_below(seed, UINT32_MAX);
    return value >> get_random_below(seed, shift_limit);
}

static txf_buffer *create_random_slot_memory(size_t size, uint64_t *seed)
{
    txf_buffer *memory = nullptr;
    ASSERT_OK(txf_host_memory_create(size, true, &memory, &error));
    uint32_t *words = (void *)memory->host_address;
    for (size_t i = 0; i < memory->size / sizeof *words; i++)
        words[i] = get_random_field(seed, 24);
    return memory;
}

constexpr uint32_t ANNOUNCED_SLOT = 1;
constexpr uint32_t CORRUPTIBLE_FIELD_COUNT = 9;

/* The field at `corrupted_index` is random, if there is one. The changed rectangles always are. */
static txf_frame_message make_malformed_message(uint32_t corrupted_index, uint64_t *seed)
{
    txf_frame_message message = {
        .version = TXF_PROTOCOL_VERSION,
        .slot = ANNOUNCED_SLOT,
        .sequence = 1,
        .route = TXF_ROUTE_PACKED,
        .plane_count = 1,
        .planes = {{150, 40, .format = 1 + get_random_below(seed, TXF_FORMAT_D32F)}}};
    txf_plane_message *plane = &message.planes[0];
    uint32_t *fields[CORRUPTIBLE_FIELD_COUNT] = {
        &message.slot,  &message.plane_count, &message.route,  &message.flip,        &plane->width,
        &plane->height, &plane->format,       &plane->is_bgra, &plane->changed_count};
    if (corrupted_index < CORRUPTIBLE_FIELD_COUNT)
        *fields[corrupted_index] = get_random_field(seed, 32);
    for (uint32_t i = 0; i < TXF_MAX_REGION_RECTS; i++) {
        txf_rect *rect = &plane->changed[i];
        rect->x = UINT32_MAX >> get_random_below(seed, 32);
        rect->y = UINT32_MAX >> get_random_below(seed, 32);
        rect->width = UINT32_MAX >> get_random_below(seed, 32);
        rect->height = UINT32_MAX >> get_random_below(seed, 32);
    }
    return message;
}

static void announce_frame(const fake_peer *peer, const txf_frame_message *message, int memory_fd)
{
    *txf_get_slot_lock(peer->slot_locks, ANNOUNCED_SLOT) =
        txf_get_announced_lock(message->sequence);
    ASSERT_OK(txf_socket_send(peer->socket_fd, message, sizeof *message, memory_fd));
}

/* Each round has one of: a corrupt field, memory that is not sealed, or only a corrupt packet. */
static void publish_malformed_frame(const txf_endpoint *endpoint, txf_stream *subscriber,
                                    uint64_t round, uint64_t *seed)
{
    constexpr size_t memory_size = 1 << 18;
    fake_peer peer = accept_as_fake_publisher(endpoint, subscriber);
    send_welcome_message(&peer);
    uint32_t corrupted_index = (uint32_t)round % (2 * CORRUPTIBLE_FIELD_COUNT);
    bool is_unsealed = corrupted_index == CORRUPTIBLE_FIELD_COUNT;
    txf_frame_message message = make_malformed_message(corrupted_index, seed);
    txf_buffer *memory = create_random_slot_memory(memory_size, seed);
    int unsealed_fd = memfd_create("unsealed", 0);
    ASSERT(ftruncate(unsealed_fd, memory_size) == 0);
    announce_frame(&peer, &message, is_unsealed ? unsealed_fd : memory->handle.fd);
    message.sequence++; /* The subscriber reads the changed rectangles from the second frame on. */
    message.planes[0].changed_count = get_random_below(seed, TXF_MAX_REGION_RECTS + 1);
    announce_frame(&peer, &message, TXF_NO_FD);
    ASSERT(ftruncate(unsealed_fd, 0) == 0);

    txf_frame frame;
    txf_result result = txf_stream_acquire(subscriber, &frame, &replace_frame, 0, &error);
    ASSERT(!is_unsealed || (result < 0 && strstr(error.message, "sealed")));
    close(unsealed_fd);
    txf_buffer_release(&memory);
    close_fake_peer(&peer);
}

/* Replaces the fake publisher at `endpoint` with a real one, whose frame must arrive. */
static void expect_recovery(txf_endpoint *endpoint, txf_stream *subscriber)
{
    txf_endpoint_unbind(endpoint);
    test_image content = test_image_create(150, 40, 1);
    uint64_t send_ns = txf_now_ns();
    txf_stream *publisher = open_share((txf_stream_desc){.from = cpu});
    publish_frame(publisher, cpu, content, nullptr);
    expect_newest_frame(subscriber, send_ns, content);
    txf_stream_close(publisher);
    test_image_free(content);
}

static void test_subscriber_recovers_from_malformed_publisher(const test_case *test)
{
    uint64_t seed = 9;
    txf_endpoint endpoint;
    ASSERT_OK(txf_endpoint_bind(&endpoint, get_share_name(), &error));
    txf_stream *subscriber = open_share((txf_stream_desc){.to = test->to->sink});
    for (uint64_t round = 0; round < get_fuzz_round_count() / 2; round++) {
        publish_malformed_frame(&endpoint, subscriber, round, &seed);
        ASSERT_OK(txf_device_finish(test->to->sink, TEST_TIMEOUT_MS, &error));
    }
    expect_recovery(&endpoint, subscriber);
    txf_stream_close(subscriber);
}

/* Another version's message may have any size. Only its first field is common to all versions. */
static void test_subscriber_reports_version_mismatch(const test_case *)
{
    static const size_t sizes[] = {sizeof(txf_frame_message), sizeof(uint32_t),
                                   2 * sizeof(txf_frame_message)};
    const txf_frame_message messages[2] = {{.version = TXF_PROTOCOL_VERSION - 1}};
    char version_text[16];
    snprintf(version_text, sizeof version_text, "0x%X", messages[0].version);
    txf_endpoint endpoint;
    ASSERT_OK(txf_endpoint_bind(&endpoint, get_share_name(), &error));
    txf_stream *subscriber = open_share((txf_stream_desc){.to = cpu});
    for (size_t i = 0; i < TXF_COUNT(sizes); i++) {
        fake_peer peer = accept_as_fake_publisher(&endpoint, subscriber);
        ASSERT_OK(txf_socket_send(peer.socket_fd, messages, sizes[i], TXF_NO_FD));
        txf_frame frame;
        ASSERT_ERROR(txf_stream_acquire(subscriber, &frame, nullptr, TEST_TIMEOUT_MS, &error),
                     TXF_ERROR_UNSUPPORTED, "another version");
        ASSERT(strstr(error.message, version_text));
        close_fake_peer(&peer);
    }
    expect_recovery(&endpoint, subscriber);
    txf_stream_close(subscriber);
}

static void test_publisher_answers_version_mismatch(const test_case *)
{
    txf_stream *publisher = open_share((txf_stream_desc){.from = cpu});
    fake_peer peer = connect_fake_subscriber();
    txf_subscribe_message message = {.version = TXF_PROTOCOL_VERSION + 1};
    ASSERT_OK(txf_socket_send(peer.socket_fd, &message, sizeof message, TXF_NO_FD));
    ASSERT(poll(&(struct pollfd){.fd = peer.socket_fd, .events = POLLIN}, 1, TEST_TIMEOUT_MS) == 1);
    txf_frame_message reply;
    int memory_fd = TXF_NO_FD;
    ASSERT_OK(txf_socket_receive(peer.socket_fd, &reply, sizeof reply, &memory_fd));
    ASSERT(reply.version == TXF_PROTOCOL_VERSION && memory_fd == TXF_NO_FD);
    wait_for_peer_count(publisher, 0);
    close_fake_peer(&peer);
    txf_stream_close(publisher);
}

void register_share_protocol_tests(void)
{
    add_test("share/subscriber_reports_version_mismatch", test_subscriber_reports_version_mismatch,
             (test_case){});
    add_test("share/publisher_answers_version_mismatch", test_publisher_answers_version_mismatch,
             (test_case){});
    add_test("share/fuzzed_subscriptions_affect_no_other",
             test_fuzzed_subscriptions_affect_no_other,
             (test_case){test_devices, test_devices, TXF_ROUTE_AUTO});
    for (size_t i = 0; i < test_device_count; i++) {
        test_case test = {&test_devices[i], &test_devices[i], TXF_ROUTE_AUTO};
        add_test("share/malformed_subscriber_affects_no_other",
                 test_malformed_subscriber_affects_no_other, test);
        add_test("share/subscriber_recovers_from_malformed_publisher",
                 test_subscriber_recovers_from_malformed_publisher, test);
    }
}
