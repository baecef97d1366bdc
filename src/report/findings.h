/* A diagnosis as text and as JSON. */
#ifndef SL_REPORT_FINDINGS_H
#define SL_REPORT_FINDINGS_H

#include "diagnosis/diagnosis.h"
#include "util/json_writer.h"

/* Prints the symptom, and then the findings or the verdict, in lines of at most `width`. */
void sl_diagnosis_print(const sl_diagnosis *diagnosis, size_t width, FILE *out);

/* Writes the members "symptom", "findings" and "verdict". */
void sl_json_put_diagnosis(sl_json_writer *json, const sl_diagnosis *diagnosis);

/* Prints the words of a shell command that stand for all of a profile's files. */
void sl_print_files(const sl_profile *profile, FILE *out);

#endif
