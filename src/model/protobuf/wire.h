// Protobuf's wire format, through nanopb. A message is a run of bytes that is searched for each
// field wanted. The first fault is kept, and every later read finds nothing, so that a caller
// tests for it once, at the end.
#pragma once

#include "base/symbol.h"

typedef struct {
    mil_arena *arena;
    const char *fault; // or NULL
    bool over_limit;   // the fault is one of size, not of form
    unsigned depth;
} mil_wire;

void mil_wire_fail(mil_wire *wire, const char *format, ...) MIL_PRINTF(2, 3) MIL_COLD;
void mil_wire_exceed(mil_wire *wire, const char *format, ...) MIL_PRINTF(2, 3) MIL_COLD;

// Every recursion goes between these two. If enter returns false, there is no leave.
bool mil_wire_enter(mil_wire *wire);
void mil_wire_leave(mil_wire *wire);

// A string or message. Its data is NULL if it is absent, which reads as an empty one.
mil_text mil_wire_bytes(mil_wire *wire, mil_text message, uint32_t field);
// 0 if it is absent.
uint64_t mil_wire_number(mil_wire *wire, mil_text message, uint32_t field);
// The one message with a field number from `first` to `last`. Returns that number, or 0.
uint32_t mil_wire_one_of(mil_wire *wire, mil_text message, uint32_t first, uint32_t last,
                         mil_text *chosen);

// Takes the next of a repeated string or message off the front of *rest.
bool mil_wire_next(mil_wire *wire, mil_text *rest, uint32_t field, mil_text *item);
uint32_t mil_wire_count(mil_wire *wire, mil_text message, uint32_t field);
// The same for a map whose keys are strings.
bool mil_wire_next_entry(mil_wire *wire, mil_text *rest, uint32_t field, mil_text *key,
                         mil_text *value);
// Such a map by its keys, for many look-ups. An absent value has NULL data.
mil_symbols mil_wire_index(mil_wire *wire, mil_text message, uint32_t field);
mil_text mil_wire_indexed(const mil_symbols *index, mil_text key);

typedef struct {
    uint32_t number;
    mil_text whole;   // with its tag
    mil_text content; // of a string or message; else its data is NULL
} mil_wire_field;

// Takes the next field, whatever it is, off the front of *rest.
bool mil_wire_next_field(mil_wire *wire, mil_text *rest, mil_wire_field *field);

typedef enum { MIL_WIRE_VARINT, MIL_WIRE_FIXED32, MIL_WIRE_FIXED64 } mil_wire_encoding;

// Walks repeated numbers, packed or not. `packed` starts empty.
typedef struct {
    mil_text rest;
    uint32_t field;
    mil_wire_encoding encoding;
    mil_text packed;
} mil_wire_numbers;

bool mil_wire_next_number(mil_wire *wire, mil_wire_numbers *numbers, uint64_t *number);
