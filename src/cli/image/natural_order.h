/* The order of numbered file names. It depends on neither the platform nor the locale. */
#ifndef TXF_CLI_IMAGE_NATURAL_ORDER_H
#define TXF_CLI_IMAGE_NATURAL_ORDER_H

/* Compares like strcmp, but runs of digits compare by value, ASCII case is ignored, and the
 * extension only breaks ties: "1.png", "02.png", "a.png", "A (2).png", "a10.png". */
int compare_in_natural_order(const char *a, const char *b);

#endif
