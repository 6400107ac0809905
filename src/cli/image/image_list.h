/* The image files that a path stands for, in playing order. */
#ifndef TXF_CLI_IMAGE_IMAGE_LIST_H
#define TXF_CLI_IMAGE_IMAGE_LIST_H

#include <texferry/texferry.h>

typedef struct image_list {
    char **paths;
    size_t count, capacity;
} image_list;

/* Lists `path` itself or, if it is a directory, its images in natural order. Hidden files and files
 * that are not images are omitted. Fails if the directory has no image, or has one in a format that
 * read_image_file does not support. The caller closes `list`, also after a failure. */
[[nodiscard]] txf_result image_list_open(image_list *list, const char *path, txf_error *error);

void image_list_close(image_list *list);

#endif
