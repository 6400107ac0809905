texferry_add_module(cpu
    SOURCES backend.c kernels.c parallel.c
    DEPENDS gpu)
target_compile_definitions(texferry-cpu-module PRIVATE TXF_VERSION="${PROJECT_VERSION}")
