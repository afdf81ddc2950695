/* Parts of the JSON outputs. A member that takes a key starts with a comma. What is not known is null. */
#pragma once

#include "write/words/verdict.h"

void fr_json_text(fr_buffer *out, const char *key, fr_str text);
void fr_json_text_or_null(fr_buffer *out, const char *key, fr_str text);
/* null for 0. */
void fr_json_count(fr_buffer *out, const char *key, uint64_t number);
void fr_json_fraction(fr_buffer *out, const char *key, double value);
void fr_json_amount(fr_buffer *out, const char *key, double value);
void fr_json_switch(fr_buffer *out, const char *key, bool on);
/* A bare number. */
void fr_json_number(fr_buffer *out, double value, int digits);
/* A bare sum of a metric's values, per run. The figure of a single run stays exact, however large. */
void fr_json_mean(fr_buffer *out, const fr_metric *metric, uint64_t sum, uint32_t runs);

/* The members "name", "module" and "file". */
void fr_json_function(fr_buffer *out, fr_str name, const fr_function *function);
/* A finding's members, from "name" to "source". */
void fr_json_finding(fr_buffer *out, const fr_report *report, const fr_finding *finding,
                     const fr_source *source);
/* The members that the JSON of a diff and the viewer's data share. */
void fr_json_verdict(fr_buffer *out, const fr_verdict_words *words);
/* The array of one side's captures. */
void fr_json_captures(fr_buffer *out, const fr_profile *profile, fr_side side);
/* The members "warnings", "advice", "filters" and "labels". The advice starts with `cautions`. */
void fr_json_messages(fr_buffer *out, const fr_profile *profile, const fr_str *cautions,
                      size_t caution_count);
