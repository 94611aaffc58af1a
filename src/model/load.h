// From a path to a program: mil_program_load and its parts.
#pragma once

#include "ast/program.h"
#include "model/near_miss.h"

// As mil_program_load, and faster, but writers of a large file wait until the program is freed.
mil_program *mil_program_load_briefly(const char *path);
// Reads text from a descriptor, such as stdin. NULL if memory ran out.
mil_program *mil_program_read(const char *path, int descriptor);
// Stands for a program that memory was too short for, and says so. NULL if even that fails.
mil_program *mil_program_beyond_memory(const char *path);

// Decodes and parses. The bytes are followed by a NUL, and last as long as the program.
void mil_load_text(mil_program *program, mil_text bytes);
void mil_load_text_file(mil_program *program, const char *file);

// Reports why a file could not be read, from an errno value.
void mil_report_unreadable(mil_program *program, const char *file, int error);
// If the content is empty, or plainly not what was wanted, says what it is and returns true.
bool mil_report_near_miss(mil_program *program, mil_text content, mil_wanted wanted);
