target_sources(texferry-suite PRIVATE test_access_path.c test_codec.c test_errors.c test_faults.c test_formats.c test_fuzz.c
               test_packet_layout.c test_pairs.c test_quirks.c
               test_route_selector.c test_routes.c test_soak.c test_stream.c test_validation.c)
if(NOT WIN32)
    target_sources(texferry-suite PRIVATE test_cycles_linux.c test_helper_device_linux.c test_share_linux.c
        test_share_protocol_linux.c share_fixture_linux.c)
endif()

# The tests of each partial run. A pattern that matches no test fails the run.
set(gl_version_patterns
    "gl_negotiation/*"
    "sprites/errors_*"
    "sprites/filtering_*"
    "sprites/invalid_*"
    "sprites/random_scenes_*"
    "cycles/* gl:0>gl:0 auto"
    "device/* gl:0>gl:0 auto"
    "error/* gl:0>gl:0 auto"
    "format/* gl:0>gl:0 auto"
    "route/* gl:0>gl:0 auto"
    "share/* gl:0>gl:0 auto"
    "soak/* gl:0>gl:0 auto"
    "stream/* gl:0>gl:0 auto"
    "transfer/* gl:0>gl:0 auto")
set(full_gl_version_patterns "sprites/*") # These are added with --full.
set(desktop_gl_version_patterns
    "gl/* gl:0>gl:0 staged"
    "gl_embedding/* gl:0>gl:0 staged"
    "sprites/draws_from_buffer_*")
set(fake_cuda_patterns
    "cuda/*"
    "fake_cuda/*"
    "*cuda:0>*"
    "* cpu>cuda:1 *")
set(thread_patterns
    "soak/*"
    "share/slow_subscriber*"
    "cuda/*")

function(texferry_add_test_program name cuda_runtime is_fake)
    add_executable(${name} ../support/cuda_runtime_type.c)
    target_compile_definitions(${name} PRIVATE HAS_FAKE_CUDA_RUNTIME=${is_fake})
    target_link_libraries(${name} PRIVATE texferry-suite ${cuda_runtime})
endfunction()

# Registers one run of a test program. ENVIRONMENT names a row of support/environments.c, COST is
# the run's time in seconds, and VARIABLES are further environment variables.
function(texferry_add_test_run name)
    cmake_parse_arguments(PARSE_ARGV 1 run "" "LABEL;ENVIRONMENT;COST" "COMMAND;VARIABLES")
    add_test(NAME ${name} COMMAND ${run_COMMAND})
    list(APPEND run_VARIABLES TEXFERRY_TEST_ENVIRONMENT=${run_ENVIRONMENT})
    set_tests_properties(${name} PROPERTIES LABELS ${run_LABEL} COST ${run_COST} ENVIRONMENT "${run_VARIABLES}")
endfunction()

# Registers a run in which Mesa offers no more than `desktop_version`, `es_version` and the
# extensions of `year`, so that a device negotiates `version`.
function(texferry_add_gl_version_run version desktop_version es_version year)
    string(REPLACE ES es- suffix ${version})
    set(patterns ${gl_version_patterns})
    if(NOT version MATCHES ^ES)
        list(APPEND patterns ${desktop_gl_version_patterns})
    endif()
    set(variables TEXFERRY_TEST_GL_VERSION=${version} MESA_GL_VERSION_OVERRIDE=${desktop_version}
        MESA_GLES_VERSION_OVERRIDE=${es_version} MESA_EXTENSION_MAX_YEAR=${year}
        __EGL_VENDOR_LIBRARY_FILENAMES=/usr/share/glvnd/egl_vendor.d/50_mesa.json)
    texferry_add_test_run(library-gl-${suffix} LABEL gl-versions ENVIRONMENT gl-${suffix} COST 6
                          COMMAND texferry-tests ${patterns} VARIABLES ${variables})
    texferry_add_test_run(full-gl-${suffix} LABEL full ENVIRONMENT gl-${suffix} COST 12
                          COMMAND texferry-tests --full ${patterns} ${full_gl_version_patterns} VARIABLES ${variables})
endfunction()

texferry_add_test_program(texferry-tests texferry-test-real-cuda false)
set(environment mesa)
if(WIN32)
    set(environment wine)
endif()
# Each shard compiles the software drivers' shaders again, so more shards cost more CPU time.
set(shard_count 2)
foreach(shard RANGE 1 ${shard_count})
    texferry_add_test_run(library-${shard} LABEL library ENVIRONMENT ${environment} COST 40
                          COMMAND texferry-tests --shard ${shard}/${shard_count})
    texferry_add_test_run(full-${shard} LABEL full ENVIRONMENT ${environment} COST 100
                          COMMAND texferry-tests --full --shard ${shard}/${shard_count})
endforeach()

if(NOT WIN32)
    texferry_add_gl_version_run(4.3 4.3 3.0 2012)
    texferry_add_gl_version_run(3.3 3.3 2.0 2010)
    texferry_add_gl_version_run(3.2 3.2 2.0 2009)
    texferry_add_gl_version_run(3.1 3.1 2.0 2009)
    texferry_add_gl_version_run(3.0 3.0 2.0 2008)
    texferry_add_gl_version_run(2.1 2.1 2.0 2008)
    texferry_add_gl_version_run(ES3.0 2.0 3.0 2012)
    texferry_add_gl_version_run(ES2.0 2.0 2.0 2008)
endif()

if(TEXFERRY_SANITIZE MATCHES thread)
    texferry_add_test_run(threads LABEL threads ENVIRONMENT mesa COST 30 COMMAND texferry-tests ${thread_patterns})
endif()

if(TEXFERRY_WITH_CUDA)
    texferry_add_test_program(texferry-fake-cuda-tests texferry-test-fake-cuda true)
    texferry_add_test_run(library-fake-cuda LABEL fake-cuda ENVIRONMENT fake-cuda COST 15
                          COMMAND texferry-fake-cuda-tests ${fake_cuda_patterns})
    texferry_add_test_run(full-fake-cuda LABEL full ENVIRONMENT fake-cuda COST 40
                          COMMAND texferry-fake-cuda-tests --full ${fake_cuda_patterns})
endif()
