#include "cli/json.h"

#include <stdlib.h>

bool write_json(cJSON *root, FILE *stream)
{
    char *text = cJSON_Print(root);
    cJSON_Delete(root);
    if (!text)
        return false;
    fprintf(stream, "%s\n", text);
    free(text);
    return true;
}
