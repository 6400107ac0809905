texferry_add_module(registry
    SOURCES backends.c device_name.c enumerate.c helper_device.c
    DEPENDS cpu gl vulkan cuda d3d11)
