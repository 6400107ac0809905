texferry_add_module(transport
    SOURCES access_path.c host_storage.c interop_buffer.c pass.c peer_storage.c shared_storage.c
        slot_storage.c
    DEPENDS codec registry)
