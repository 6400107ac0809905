if(WIN32)
    texferry_add_module(ipc SOURCES stubs.c DEPENDS stream)
    return()
endif()

texferry_add_module(ipc
    SOURCES client_connection.c cpu_decoder.c directory.c endpoint.c publisher.c registration.c
            server.c socket.c subscriber.c
    DEPENDS stream)
