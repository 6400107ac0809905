add_executable(texferry-x11-client main.c)
target_link_libraries(texferry-x11-client PRIVATE PkgConfig::xcb)
