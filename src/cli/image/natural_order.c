#include "cli/image/natural_order.h"

#include <string.h>

static const char DIGITS[] = "0123456789";

static const char *find_stem_end(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot : name + strlen(name);
}

static int fold_case(unsigned char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

/* Compares the numbers, of any length, that `*a` and `*b` start with, and advances past them. */
static int compare_numbers(const char **a, const char **b)
{
    const char *a_digits = *a + strspn(*a, "0");
    const char *b_digits = *b + strspn(*b, "0");
    size_t a_length = strspn(a_digits, DIGITS);
    size_t b_length = strspn(b_digits, DIGITS);
    *a = a_digits + a_length;
    *b = b_digits + b_length;
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    return memcmp(a_digits, b_digits, a_length);
}

static int compare_stems(const char *a, const char *b)
{
    const char *a_end = find_stem_end(a);
    const char *b_end = find_stem_end(b);
    while (a < a_end && b < b_end) {
        int order = strchr(DIGITS, *a) && strchr(DIGITS, *b)
                        ? compare_numbers(&a, &b)
                        : fold_case((unsigned char)*a++) - fold_case((unsigned char)*b++);
        if (order != 0)
            return order;
    }
    return (a < a_end) - (b < b_end);
}

int compare_in_natural_order(const char *a, const char *b)
{
    int order = compare_stems(a, b);
    return order != 0 ? order : strcmp(a, b);
}
