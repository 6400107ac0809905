/* texferry: exact textures from one GPU to another.
 *
 * A txf_device is one API on one GPU, or the CPU. A txf_image belongs to a device. A txf_stream
 * transfers a sequence of images from one device to another, and txf_copy transfers one.
 *
 * These rules apply to every function:
 *  - Descriptors. Zero is the default of every field, and NULL means all defaults wherever no
 *    field is required. A descriptor is read only during the call. Leave `reserved` zero.
 *  - Errors. A failed call returns NULL or a negative txf_result, and fills in `error` unless
 *    that is NULL. Nothing prints or aborts.
 *  - Threads. Any thread may call a function unless its comment says otherwise. The exception is
 *    an adopted GL device, whose context must be current (see gl.h).
 *  - Waits. A wait for the other end of a stream takes a timeout, and 0 means do not wait. A
 *    wait for a GPU fails with TXF_ERROR_DEVICE_LOST after the device's stall timeout.
 *  - Rows. Row 0 is the first in memory, y = 0 in Vulkan, and t = 0 in GL. It stays row 0 unless
 *    `flip` is set.
 *  - Bits. Pixels are copied bit for bit. The only conversions are of channel order, and of
 *    padding to opaque alpha. */
#ifndef TEXFERRY_TEXFERRY_H
#define TEXFERRY_TEXFERRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(TXF_EXPORTS)
#define TXF_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define TXF_API __attribute__((visibility("default")))
#else
#define TXF_API
#endif

/* The maximum width or height of an image. A device may allow less (txf_device_info.max_size). */
#define TXF_MAX_SIZE 16384

typedef struct txf_device txf_device;
typedef struct txf_image txf_image;
typedef struct txf_stream txf_stream;
struct txf_vulkan_sync; /* vulkan.h */
struct txf_gl_request;  /* gl.h */

/* ---- Results ---- */

typedef enum txf_result {
    TXF_OK = 0,
    TXF_TIMEOUT = 1,            /* Nothing was done; call again. */
    TXF_ENDED = 2,              /* The stream has ended, and no frame is left. */
    TXF_ERROR_INVALID = -1,     /* An argument is invalid, or the thread is the wrong one. */
    TXF_ERROR_NOT_FOUND = -2,   /* There is no such device or display. */
    TXF_ERROR_UNSUPPORTED = -3, /* The driver does not support the request. */
    TXF_ERROR_NO_MEMORY = -4,
    TXF_ERROR_DRIVER = -5,     /* A driver call failed. */
    TXF_ERROR_DEVICE_LOST = -6 /* Close the device and its objects, and open it again. */
} txf_result;

/* A call fills this in whenever it returns anything but success. */
typedef struct txf_error {
    txf_result code;
    char message[508]; /* Names the cause, and the valid choices if there are any. */
} txf_error;

/* Returns the library's version, as "MAJOR.MINOR.PATCH". */
TXF_API const char *txf_version(void);

/* Returns the time on the monotonic clock of txf_frame.sent_ns, in nanoseconds. */
TXF_API uint64_t txf_now_ns(void);

/* ---- Devices ---- */

typedef enum txf_api {
    TXF_API_CPU,
    TXF_API_GL,
    TXF_API_VULKAN,
    TXF_API_CUDA,
    TXF_API_D3D11
} txf_api;

typedef struct txf_device_info {
    /* The name for txf_device_open, such as "vk:0". An adopted device has no number. */
    char name[16];
    txf_api api;
    char model[128];
    char vendor[64];
    char driver[128]; /* Includes the API's version. */
    /* Equal for all devices of one GPU, or zero if the driver does not report it. */
    uint8_t uuid[16];
    bool software;        /* The device runs on the CPU. */
    uint32_t max_size;    /* The maximum width or height of an image. */
    uint64_t formats;     /* Bit `1 << format` is set for each supported format. */
    char pci_address[16]; /* Such as "0000:01:00.0", or empty if the driver does not report it. */
    /* The GPU's memory in bytes when it was listed or opened, or 0 if it is not reported. */
    uint64_t memory_total, memory_free;
    /* Set only by txf_device_list: the reason that the device cannot be opened, or empty. */
    char problem[256];
    uint64_t luid; /* The GPU's identifier on Windows, which is used like `uuid`, or 0. */
    uint64_t reserved[15];
} txf_device_info;

typedef struct txf_device_options {
    /* Called with `log_user` for each driver warning or error, on any thread. It must not call
     * texferry. */
    void (*log)(void *user, const char *message);
    void *log_user;
    /* Enables GL debug output, or Vulkan validation with synchronization checks, for `log`.
     * Opening fails if the validation layer is missing. An adopted device ignores this. */
    bool debug;
    /* If a job takes longer than this, the device is lost. Default: 30 seconds. */
    uint32_t stall_timeout_ms;
    /* The requirements for a GL context that texferry creates. The name "gl" selects the first
     * GPU that meets them. */
    const struct txf_gl_request *gl;
    /* Each wait for this device spins for up to this long before it sleeps. That saves a wake-up,
     * which takes as long as a small frame, and it keeps a core busy. Default: 0. */
    uint32_t spin_wait_us;
    uint64_t reserved[3];
} txf_device_options;

/* Writes up to `capacity` entries to `devices`, and returns the total number. Within an API,
 * hardware comes before software. An API with no device has one entry whose `problem` gives the
 * reason. It blocks while drivers load, for at most 30 seconds each. */
TXF_API size_t txf_device_list(txf_device_info *devices, size_t capacity);

/* Opens the device `name`: "cpu", or "gl", "vk", "cuda" or "d3d11" with an optional selector. A
 * selector is an index from txf_device_list ("vk:1"), or a case-insensitive part of the vendor,
 * model or driver ("vk:nvidia"). Each call creates a new device, which the caller closes. It
 * blocks while the driver loads. */
TXF_API txf_device *txf_device_open(const char *name, const txf_device_options *options,
                                    txf_error *error);

/* Waits for the work queued on `device`, and releases the caller's reference. The device stays
 * alive until its images and streams are destroyed, so objects may be closed in any order. It
 * accepts NULL. */
TXF_API void txf_device_close(txf_device *device);

/* Returns the description of `device`, which owns it. */
TXF_API const txf_device_info *txf_device_get_info(const txf_device *device);

/* Waits up to `timeout_ms` for all work that texferry has queued on `device`. After that, every
 * frame sent from it is ready to acquire. It needs no current GL context. */
TXF_API txf_result txf_device_finish(txf_device *device, uint32_t timeout_ms, txf_error *error);

/* ---- Images ---- */

/* Formats are named by the order of channels in memory. X is padding: its value is unspecified,
 * and it becomes 255 when it is copied to a format with alpha. A format can be copied to the
 * formats on its own line below, and those on the first three lines to each other. sRGB is only
 * a label: no copy applies a transfer function. */
typedef enum txf_format {
    TXF_FORMAT_DEFAULT, /* RGBA8, unless the field's comment says otherwise. */
    /* clang-format off */
    TXF_FORMAT_RGBA8, TXF_FORMAT_BGRA8, TXF_FORMAT_RGBX8, TXF_FORMAT_BGRX8,
    TXF_FORMAT_RGBA8_SRGB, TXF_FORMAT_BGRA8_SRGB, TXF_FORMAT_RGBX8_SRGB, TXF_FORMAT_BGRX8_SRGB,
    TXF_FORMAT_RGB8, TXF_FORMAT_RGB8_SRGB, /* Three bytes on the CPU and CUDA; RGBX in Vulkan. */
    TXF_FORMAT_RGB10A2, /* One 32-bit word, with red in the low bits. */
    TXF_FORMAT_RGBA16,
    TXF_FORMAT_RGBA16F,
    TXF_FORMAT_RGBA32F,
    TXF_FORMAT_R8,
    TXF_FORMAT_RG8,
    TXF_FORMAT_R16,
    TXF_FORMAT_R32F,
    TXF_FORMAT_D32F, /* Depth. GL and Vulkan preserve only values from 0 to 1. */
    /* Compressed blocks of 4x4 pixels. A pitch is for a row of blocks. They cannot be flipped. */
    TXF_FORMAT_BC1, TXF_FORMAT_BC1_SRGB,
    TXF_FORMAT_BC2, TXF_FORMAT_BC2_SRGB,
    TXF_FORMAT_BC3, TXF_FORMAT_BC3_SRGB,
    TXF_FORMAT_BC4,
    TXF_FORMAT_BC4_SIGNED,
    TXF_FORMAT_BC5,
    TXF_FORMAT_BC5_SIGNED,
    TXF_FORMAT_BC6H,
    TXF_FORMAT_BC6H_SIGNED,
    TXF_FORMAT_BC7, TXF_FORMAT_BC7_SRGB
    /* clang-format on */
} txf_format;

/* Returns the name of `format`, such as "rgba8", or NULL if it is not a format. */
TXF_API const char *txf_format_name(txf_format format);

typedef struct txf_rect {
    uint32_t x, y, width, height;
} txf_rect;

typedef struct txf_image_desc {
    uint32_t width, height; /* Required. */
    txf_format format;
    /* For CPU devices only: existing memory to use, at any alignment. The caller keeps it alive
     * until the image is destroyed. The bytes between rows are never accessed. */
    void *pixels;
    size_t pitch; /* The bytes from one row of `pixels` to the next. Default: tightly packed. */
    /* For CPU devices only, without `pixels`: allocates memory that GPUs can import and other
     * processes can map. It uses one file descriptor. */
    bool shareable;
    uint64_t reserved[4];
} txf_image_desc;

/* Creates an image on `device` with undefined contents, or wraps `desc->pixels`. The caller
 * destroys it. gl.h, vulkan.h, cuda.h and d3d11.h wrap an application's textures. */
TXF_API txf_image *txf_image_create(txf_device *device, const txf_image_desc *desc,
                                    txf_error *error);

/* Waits for the work queued on the device of `image`, and destroys it. A wrapped texture or
 * memory is not freed, and the application may free it once this returns. It accepts NULL. */
TXF_API void txf_image_destroy(txf_image *image);

/* Returns the size and format of `image`, with `pixels` for a CPU image and `pitch` for a CPU or
 * CUDA image. The image owns the result. */
TXF_API const txf_image_desc *txf_image_get_desc(const txf_image *image);

/* Returns the file descriptor of a shareable `image`, which owns it. Returns -1 for any other
 * image, and on Windows. */
TXF_API intptr_t txf_image_get_handle(const txf_image *image);

/* Returns the device of `image`, without adding a reference. */
TXF_API txf_device *txf_image_get_device(const txf_image *image);

/* ---- Routes ---- */

/* A route is a method of transfer. The values are bits, so a set of routes is their OR. */
typedef enum txf_route {
    TXF_ROUTE_AUTO = 0,         /* As a set, this means every route. */
    TXF_ROUTE_STAGED = 1 << 0,  /* Raw rectangles through host memory. It always works. */
    TXF_ROUTE_PACKED = 1 << 1,  /* Changed tiles, compressed without loss. It needs compute. */
    TXF_ROUTE_SHARED = 1 << 2,  /* External memory and semaphores, on one GPU. */
    TXF_ROUTE_INTEROP = 1 << 3, /* A GL buffer that is registered with CUDA, on one GPU. */
    TXF_ROUTE_PEER = 1 << 4,    /* CUDA peer access, between NVIDIA GPUs. */
    /* Changed tiles, raw, through host memory. Only the sender needs compute. It lies between
     * `staged` and `packed`, so a set that has both of those also allows it. */
    TXF_ROUTE_TILES = 1 << 5
} txf_route;

/* Returns the name of `route`, such as "auto" or "staged", or NULL for any other value. */
TXF_API const char *txf_route_name(txf_route route);

/* Parses `names`, such as "packed,staged", and sets `*routes` to that set. */
TXF_API txf_result txf_route_parse(const char *names, uint32_t *routes, txf_error *error);

/* ---- Streams ---- */

typedef enum txf_delivery {
    TXF_DELIVER_EVERY, /* Every frame, in order. The sender waits while the queue is full. */
    TXF_DELIVER_NEWEST /* The newest frame. The sender never waits for the receiver. */
} txf_delivery;

typedef struct txf_stream_desc {
    txf_device *from, *to; /* Both are required, except for a share. They may be the same. */
    txf_delivery delivery;
    uint32_t routes;   /* The allowed routes. The one with the lowest latency is chosen. */
    txf_format format; /* The format of acquired frames. Default: as sent. */
    bool flip;         /* Reverses the order of rows, which an image rendered by GL often needs. */
    /* The number of frames that TXF_DELIVER_EVERY can queue, up to 8. Default: 3. */
    uint32_t depth;
    /* Makes the CPU copy each `staged` or `packed` frame, as if the drivers could share no
     * memory. */
    bool cpu_copy;
    /* The name of a share: a stream between processes of one user. It is any text of up to 255
     * bytes. With only `from` set, this stream publishes the name. With only `to` set, it
     * receives from whichever stream publishes it, now or later. Neither end ever ends or fails
     * because of the other.
     *
     * A publisher waits only if both it and a receiver use TXF_DELIVER_EVERY, and then that
     * receiver gets every frame until it closes or its process exits. A receiver that opens before
     * the publisher starts from the first frame, and a later one from the newest. Every receiver
     * gets the last frame. The routes are `packed` and `staged`. */
    const char *share;
    /* For a publisher that must keep running: it stops waiting for a receiver that has read nothing
     * for this long. That receiver then misses frames, which both ends count as `dropped`, until it
     * reads again. Default: no limit. */
    uint32_t receiver_timeout_ms;
    uint64_t reserved[3];
} txf_stream_desc;

typedef struct txf_send_options {
    /* If not NULL, `damage_count` rectangles that cover every change since the previous image.
     * They are not verified, and a count of zero means that nothing changed. The whole image
     * must still be valid, because more than these rectangles may be read. */
    const txf_rect *damage;
    size_t damage_count;
    const struct txf_vulkan_sync *vulkan; /* Synchronization for a Vulkan image. */
    /* Enables a zero-copy send of a shareable image. The call waits up to this long for the
     * receiver to start reading the image directly, and then until it has finished. If the
     * receiver does not start in time, the pixels are copied as usual. */
    uint32_t lend_ms;
    uint64_t reserved[4];
} txf_send_options;

typedef struct txf_acquire_options {
    /* If not NULL, an image on the receiving device to which the whole frame is also copied. If
     * its size or its format, ignoring sRGB, differs from the frame's, the call fails, `frame`
     * describes the frame, and the frame stays queued. */
    txf_image *into;
    /* Synchronization for `into` if that is set, and otherwise for the frame's image. */
    const struct txf_vulkan_sync *vulkan;
    /* Allows the call while a frame is held. That frame is released if a new one arrives, and
     * stays valid on TXF_TIMEOUT or TXF_ENDED, so a display can always redraw it. */
    bool replace;
    uint64_t reserved[4];
} txf_acquire_options;

/* The stream owns `image` and `changed`, which are valid until txf_stream_release. */
typedef struct txf_frame {
    /* Do not write to it, because a later frame is decoded over it. It may be a different image for
     * each frame. */
    txf_image *image;
    uint64_t number; /* Counts from 1. A gap means that frames were dropped. */
    uint32_t width, height;
    txf_format format;
    uint64_t sent_ns;        /* The value of txf_now_ns at the send call. */
    const txf_rect *changed; /* Covers every change since the previous acquired frame. */
    size_t changed_count;
    txf_route route;
    uint64_t bytes; /* The amount of data that was transferred for this frame. */
    uint64_t reserved[4];
} txf_frame;

typedef struct txf_stream_stats {
    /* These count frames. For a publisher, `dropped` is the sum of the frames that receivers with
     * TXF_DELIVER_EVERY have missed. */
    uint64_t sent, acquired, dropped;
    uint64_t bytes; /* The sum of txf_frame.bytes. */
    /* The size that the same frames have uncompressed and whole. */
    uint64_t raw_bytes;
    uint64_t cpu_copies; /* The frames that the CPU copied between the two devices' memory. */
    txf_route route;     /* The route of the last frame sent, or else the initial choice. */
    /* txf_stream_send blocks until the image is read, because the sending device is the CPU or
     * has no fences. */
    bool send_blocks;
    /* For a publisher, the number of receivers. For a receiver, 1 if it is connected to a
     * publisher. */
    uint32_t peers;
    uint64_t reserved[8];
} txf_stream_stats;

/* Opens a stream, which the caller closes. It fails, with the reason for each route, if none of
 * `desc->routes` transfers a test pattern intact. It blocks for that test the first time that a
 * device or a pair is used. It needs no current GL context. */
TXF_API txf_stream *txf_stream_open(const txf_stream_desc *desc, txf_error *error);

/* Queues the transfer of `image`, which is on the stream's `from` device, and returns. The frame
 * arrives even if this thread never calls again. Size and format may change from one frame to
 * the next.
 *
 * The read is ordered after earlier work on the device's GL context, Vulkan queue or CUDA
 * stream, and before later work, so the application may draw to the image again immediately. CPU
 * pixels have been read when this returns.
 *
 * It waits up to `timeout_ms` for a free slot in the queue. With TXF_DELIVER_NEWEST a slot is
 * free unless the sending GPU has not finished an earlier frame. Only one thread at a time may
 * send. */
TXF_API txf_result txf_stream_send(txf_stream *stream, txf_image *image,
                                   const txf_send_options *options, uint32_t timeout_ms,
                                   txf_error *error);

/* Waits up to `timeout_ms` for a frame to start arriving, queues the work that writes it to
 * `frame->image`, and returns. Later work on the device's context, queue or stream sees the
 * frame, and CPU pixels are ready immediately. Only one thread at a time may acquire, and it
 * holds one frame at a time. */
TXF_API txf_result txf_stream_acquire(txf_stream *stream, txf_frame *frame,
                                      const txf_acquire_options *options, uint32_t timeout_ms,
                                      txf_error *error);

/* Releases the acquired frame. Reads of it that are already queued on the device's context or
 * queue remain safe. Call it on the acquiring thread. It never blocks. */
TXF_API void txf_stream_release(txf_stream *stream);

/* Ends `stream` from either side, and wakes both. Sends then return TXF_ENDED, and acquires do
 * once the queued frames are consumed. It never blocks. */
TXF_API void txf_stream_end(txf_stream *stream);

/* Returns the counters of `stream`. It never blocks. */
TXF_API txf_stream_stats txf_stream_get_stats(const txf_stream *stream);

/* Writes to `text`, a buffer of `size` bytes, why `route` is or is not in use. For the route in
 * use, it also says how each device accesses the transfer memory. It never blocks. */
TXF_API void txf_stream_explain(const txf_stream *stream, txf_route route, char *text, size_t size);

/* Waits for the queued work of `stream`, and destroys it. No other thread may be using it. It
 * accepts NULL. */
TXF_API void txf_stream_close(txf_stream *stream);

typedef struct txf_share_info {
    char name[256];
    uint64_t reserved[8];
} txf_share_info;

/* Writes to `shares` up to `capacity` of the names that this user's processes publish, and
 * returns the total number. It never blocks. */
TXF_API size_t txf_share_list(txf_share_info *shares, size_t capacity);

/* ---- One image ---- */

typedef struct txf_copy_options {
    txf_rect source; /* The rectangle to copy. Default: the whole image. */
    uint32_t x, y;   /* The position in the destination, where the rectangle must fit. */
    bool flip;
    uint32_t routes; /* The allowed routes. */
    const struct txf_vulkan_sync *from_vulkan, *to_vulkan;
    uint64_t reserved[4];
} txf_copy_options;

/* Copies `from` to `to`, which may be on the same device or on any two. It is ordered like a
 * send and an acquire, and blocks until the copy is complete. The pair of devices keeps the
 * transfer memory for the next copy, until either is closed. */
TXF_API txf_result txf_copy(txf_image *to, txf_image *from, const txf_copy_options *options,
                            txf_error *error);

#ifdef __cplusplus
}
#endif
#endif
