target_sources(texferry-suite PRIVATE gl_application.c sprite_reference.c test_gl_embedding.c test_gl_negotiation.c
               test_gl_state.c test_sprites.c)
