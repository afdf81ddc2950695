#include "api/options.h"

static const fr_option rows[] = {
    {"inverted", NULL, "Draw an icicle graph, with the root on top", FR_FIELD(SWITCH, view.inverted)},
};

const fr_option_group fr_view_option_group = {"The picture", rows, FR_LENGTH(rows)};
