add_executable(texferry-fake-portal buffer_memory.c compositor.c main.c)
target_link_libraries(texferry-fake-portal PRIVATE PkgConfig::portal)

add_executable(texferry-portal-reader reader.c)
target_include_directories(texferry-portal-reader SYSTEM PRIVATE ${pixman-1_INCLUDE_DIRS})
target_link_libraries(texferry-portal-reader PRIVATE texferry-capture texferry ${CMAKE_DL_LIBS})
set_target_properties(texferry-portal-reader PROPERTIES ENABLE_EXPORTS ON)
