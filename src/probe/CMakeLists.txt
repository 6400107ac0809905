texferry_add_module(probe
    SOURCES negotiate.c probe.c round_trip.c
    DEPENDS stream)
