/* The format table, and the packet layout that follows from it. Both sides of a share compute the
 * layout independently, so a change to these values needs a new TXF_PROTOCOL_VERSION. */
#include "codec/packet_layout.h"
#include "support/harness.h"

static txf_packet_layout get_layout(uint32_t width, uint32_t height, txf_format format)
{
    return txf_get_packet_layout(&(txf_frame_shape){1, {{width, height, format}}});
}

static void expect_rect(txf_rect actual, txf_rect expected)
{
    assert_memory_equal(&actual, &expected, sizeof expected);
}

static void test_every_format_has_one_full_size_plane(const test_case *)
{
    for (txf_format format = 1; format < TXF_FORMAT_COUNT; format++) {
        const txf_format_info *info = txf_format_get_info(format);
        assert_int_equal(info->plane_count, 1);
        assert_int_equal(info->planes[0].format, format);
        ASSERT(info->planes[0].subsampling_x == 1 && info->planes[0].subsampling_y == 1);
        assert_string_equal(info->name, txf_format_name(format));
        /* A tile row must be whole blocks, and a copy within a class must keep the layout. */
        assert_int_equal(TXF_TILE_ROW_BYTES % info->packet_block_bytes, 0);
        const txf_format_info *class_info = txf_format_get_info(info->compatibility_class);
        assert_int_equal(info->packet_block_bytes, class_info->packet_block_bytes);
        assert_int_equal(info->block_size, class_info->block_size);
    }
    ASSERT(!txf_format_name(TXF_FORMAT_DEFAULT) && !txf_format_name((txf_format)TXF_FORMAT_COUNT));
}

static void test_block_sizes_and_fourccs_match(const test_case *)
{
    /* The codes are the values of DRM_FORMAT_ABGR8888 and so on, from drm_fourcc.h. */
    static const struct {
        txf_format format;
        uint32_t block_size, packet_block_bytes, memory_block_bytes, drm_fourcc;
    } cases[] = {
        {TXF_FORMAT_RGBA8, 1, 4, 4, 0x34324241},
        {TXF_FORMAT_BGRA8, 1, 4, 4, 0x34325241},
        {TXF_FORMAT_RGBX8, 1, 4, 4, 0x34324258},
        {TXF_FORMAT_BGRX8_SRGB, 1, 4, 4, 0x34325258},
        {TXF_FORMAT_RGB8, 1, 4, 3, 0x34324742},
        {TXF_FORMAT_RGB10A2, 1, 4, 4, 0x30334241},
        {TXF_FORMAT_RGBA16, 1, 8, 8, 0x38344241},
        {TXF_FORMAT_RGBA16F, 1, 8, 8, 0x48344241},
        {TXF_FORMAT_RGBA32F, 1, 16, 16, 0},
        {TXF_FORMAT_R8, 1, 1, 1, 0x20203852},
        {TXF_FORMAT_RG8, 1, 2, 2, 0x38385247},
        {TXF_FORMAT_R16, 1, 2, 2, 0x20363152},
        {TXF_FORMAT_D32F, 1, 4, 4, 0},
        {TXF_FORMAT_BC1, 4, 8, 8, 0},
        {TXF_FORMAT_BC4_SIGNED, 4, 8, 8, 0},
        {TXF_FORMAT_BC7, 4, 16, 16, 0},
    };
    for (size_t i = 0; i < TXF_COUNT(cases); i++) {
        const txf_format_info *info = txf_format_get_info(cases[i].format);
        assert_int_equal(info->block_size, cases[i].block_size);
        assert_int_equal(info->packet_block_bytes, cases[i].packet_block_bytes);
        assert_int_equal(info->memory_block_bytes, cases[i].memory_block_bytes);
        assert_int_equal(info->drm_fourcc, cases[i].drm_fourcc);
    }
}

static void test_sizes_match_expected_values(const test_case *)
{
    /* clang-format off */
    static const struct {
        txf_plane_shape shape;
        uint32_t tile_width, tile_height, tile_columns, tile_rows, row_bytes, row_count, slice_count;
        size_t pitch, payload_offset, size;
    } cases[] = {
        {{1, 1, TXF_FORMAT_RGBA8},          64, 16,   1,    1,     4,     1,  1,   256,    4096,       8192},
        {{65, 17, TXF_FORMAT_RGB8},         64, 16,   2,    2,   260,    17,  1,   512,    4096,      20480},
        {{3840, 2160, TXF_FORMAT_BGRA8},    64, 16,  60,  135, 15360,  2160,  1, 15360,   32768,   33210368},
        {{257, 16, TXF_FORMAT_R8},         256, 16,   2,    1,   257,    16,  1,   512,    4096,      12288},
        {{100, 20, TXF_FORMAT_RGBA16F},     32, 16,   4,    2,   800,    20,  1,  1024,    4096,      36864},
        {{130, 65, TXF_FORMAT_BC1},        128, 64,   2,    2,   264,    17,  1,   512,    4096,      20480},
        {{16384, 1030, TXF_FORMAT_RGBA8},   64, 16, 256,   65, 65536,  1030,  2, 65536,   69632,   68227072},
        {{16384, 16384, TXF_FORMAT_RGBA8},  64, 16, 256, 1024, 65536, 16384, 16, 65536, 1048576, 1074790400},
    };
    /* clang-format on */
    for (const typeof(*cases) *row = cases; row < cases + TXF_COUNT(cases); row++) {
        txf_packet_layout layout =
            get_layout(row->shape.width, row->shape.height, row->shape.format);
        const txf_plane_layout *plane = &layout.planes[0];
        assert_int_equal(layout.plane_count, 1);
        assert_int_equal(layout.size, row->size);
        assert_int_equal(plane->tile_width, row->tile_width);
        assert_int_equal(plane->tile_height, row->tile_height);
        assert_int_equal(plane->tile_columns, row->tile_columns);
        assert_int_equal(plane->tile_rows, row->tile_rows);
        assert_int_equal(plane->row_bytes, row->row_bytes);
        assert_int_equal(plane->row_count, row->row_count);
        assert_int_equal(plane->slice_count, row->slice_count);
        assert_int_equal(plane->pitch, row->pitch);
        assert_int_equal(plane->table_offset, 0);
        assert_int_equal(plane->table_size, row->payload_offset);
        assert_int_equal(plane->payload_offset, row->payload_offset);
        assert_int_equal(plane->payload_size, row->size - row->payload_offset);
    }
}

static void expect_slices_partition_plane(const txf_plane_layout *plane)
{
    uint32_t top = 0;
    size_t table_end = plane->table_offset;
    size_t payload_end = 0;
    assert_in_range(plane->slice_count, 1, TXF_MAX_SLICES);
    for (uint32_t i = 0; i < plane->slice_count; i++) {
        txf_slice slice = txf_layout_get_slice(plane, i);
        ASSERT(slice.index == i && slice.top == top && slice.first_tile_offset == payload_end);
        assert_in_range(slice.tile_count, 1, TXF_MAX_SLICE_TILES);
        ASSERT(slice.table_offset >= table_end && slice.table_offset % 4096 == 0);
        top = slice.bottom;
        table_end = slice.table_offset + slice.tile_count * sizeof(uint32_t);
        payload_end += (size_t)slice.tile_count * TXF_TILE_BYTES;
    }
    ASSERT(top == plane->tile_rows && table_end <= plane->payload_offset);
    ASSERT(payload_end == plane->payload_size);
}

static void test_slices_partition_every_format(const test_case *)
{
    static const uint32_t lengths[] = {1, 63, 1030, 5000, TXF_MAX_SIZE - 1, TXF_MAX_SIZE};
    constexpr size_t length_count = TXF_COUNT(lengths);
    for (txf_format format = 1; format < TXF_FORMAT_COUNT; format++) {
        for (size_t i = 0; i < length_count * length_count; i++) {
            txf_packet_layout layout =
                get_layout(lengths[i / length_count], lengths[i % length_count], format);
            expect_slices_partition_plane(&layout.planes[0]);
        }
    }
}

static void test_edge_tiles_are_clipped(const test_case *)
{
    txf_plane_layout rgba = get_layout(130, 40, TXF_FORMAT_RGBA8).planes[0];
    expect_rect(txf_layout_get_full_region(&rgba).rects[0], (txf_rect){0, 0, 3, 3});
    expect_rect(txf_layout_tiles_to_pixels(&rgba, (txf_rect){1, 1, 1, 1}),
                (txf_rect){64, 16, 64, 16});
    expect_rect(txf_layout_tiles_to_pixels(&rgba, (txf_rect){1, 2, 2, 1}),
                (txf_rect){64, 32, 66, 8});
    expect_rect(txf_layout_tiles_to_bytes(&rgba, (txf_rect){1, 2, 2, 1}),
                (txf_rect){256, 32, 264, 8});
    assert_int_equal(txf_layout_get_raw_offset(&rgba, (txf_rect){1, 2, 2, 1}),
                     4096 + 32 * 768 + 256);

    txf_plane_layout bc1 = get_layout(130, 65, TXF_FORMAT_BC1).planes[0];
    expect_rect(txf_layout_tiles_to_pixels(&bc1, (txf_rect){1, 1, 1, 1}),
                (txf_rect){128, 64, 2, 1});
    expect_rect(txf_layout_tiles_to_bytes(&bc1, (txf_rect){1, 1, 1, 1}), (txf_rect){256, 16, 8, 1});
}

static void test_shapes_differ_in_each_field(const test_case *)
{
    const txf_frame_shape shape = {1, {{8, 4, TXF_FORMAT_RGBA8}}};
    const txf_frame_shape different_shapes[] = {{0, {{8, 4, TXF_FORMAT_RGBA8}}},
                                                {1, {{9, 4, TXF_FORMAT_RGBA8}}},
                                                {1, {{8, 5, TXF_FORMAT_RGBA8}}},
                                                {1, {{8, 4, TXF_FORMAT_BGRA8}}}};
    ASSERT(txf_frame_shape_is_equal(&shape, &(txf_frame_shape){1, {{8, 4, TXF_FORMAT_RGBA8}}}));
    for (size_t i = 0; i < TXF_COUNT(different_shapes); i++)
        ASSERT(!txf_frame_shape_is_equal(&shape, &different_shapes[i]));
}

void register_packet_layout_tests(void)
{
    add_test("format_table/every_format_has_one_full_size_plane",
             test_every_format_has_one_full_size_plane, (test_case){});
    add_test("format_table/block_sizes_and_fourccs_match", test_block_sizes_and_fourccs_match,
             (test_case){});
    add_test("packet_layout/sizes_match_expected_values", test_sizes_match_expected_values,
             (test_case){});
    add_test("packet_layout/slices_partition_every_format", test_slices_partition_every_format,
             (test_case){});
    add_test("packet_layout/edge_tiles_are_clipped", test_edge_tiles_are_clipped, (test_case){});
    add_test("packet_layout/shapes_differ_in_each_field", test_shapes_differ_in_each_field,
             (test_case){});
}
