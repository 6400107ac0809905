/* JSON output. */
#ifndef TXF_CLI_JSON_H
#define TXF_CLI_JSON_H

#include <cJSON.h>
#include <stdio.h>

/* Writes `root` to `stream`, and deletes it. Returns false if memory runs out. */
bool write_json(cJSON *root, FILE *stream);

#endif
