#include "api/options.h"

static const fr_option rows[] = {
    {"basis", "NAME", "How head is put on the scale of base", FR_FIELD(TEXT, compare.basis),
     .choices = "scaled absolute rate share"},
};

const fr_option_group fr_compare_option_group = {"Comparing", rows, FR_LENGTH(rows)};
