texferry_add_module(stream
    SOURCES pipeline.c receiver.c ring.c route_selector.c route_table.c sample_queue.c sender.c slot_queue.c
        stream_config.c stream_side.c
    DEPENDS transport)
