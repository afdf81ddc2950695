/* The files of templates/ and assets/, which cmake/EmbedAssets.cmake builds into the program. */
#pragma once

#include "base/str.h"

extern const fr_str fr_asset_html_template, fr_asset_html_style;
extern const fr_str fr_asset_viewer_script;
extern const fr_str fr_asset_viewer_hash; /* "sha256-...", which lets that script alone run */
extern const fr_str fr_asset_svg_template, fr_asset_svg_script;
