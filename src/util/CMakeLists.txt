texferry_add_module(util
    SOURCES error.c region.c)
