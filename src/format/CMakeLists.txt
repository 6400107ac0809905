texferry_add_module(format
    SOURCES copy_rows.c format.c
    DEPENDS util)
