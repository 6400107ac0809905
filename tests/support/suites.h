/* Each of these adds the tests of one file to the test list. */
#ifndef TEST_SUPPORT_SUITES_H
#define TEST_SUPPORT_SUITES_H

void register_access_path_tests(void);
void register_codec_tests(void);
void register_cuda_tests(void);
void register_cycle_tests(void);
void register_d3d11_tests(void);
void register_duplication_tests(void);
void register_error_tests(void);
void register_fault_tests(void);
void register_format_tests(void);
void register_fuzz_tests(void);
void register_gl_negotiation_tests(void);
void register_gl_state_tests(void);
void register_gl_tests(void);
void register_helper_device_tests(void);
void register_packet_layout_tests(void);
void register_pair_tests(void);
void register_quirk_tests(void);
void register_route_selector_tests(void);
void register_route_tests(void);
void register_share_protocol_tests(void);
void register_share_tests(void);
void register_soak_tests(void);
void register_sprite_tests(void);
void register_stream_tests(void);
void register_validation_tests(void);
void register_vulkan_tests(void);
/* It adds no test unless the program has the fake CUDA runtime. */
void register_fake_cuda_tests(void);

#endif
