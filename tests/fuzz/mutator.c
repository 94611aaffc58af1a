// Changes MIL a word at a time. Most changes of bytes end in the parser; these reach the checks.
#include <string.h>

#include "fuzzer.h"
#include "ops/vocabulary.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum { LONGEST_WORD = 64 };

static const char *const numbers[] = {
    "0",     "1",          "2",           "3",          "4",
    "-1",    "-2",         "-5",          "?",          "1, 1",
    "65536", "2147483647", "-2147483648", "4294967295", "9223372036854775807",
    "1e30",  "0.5",        "inf",         "nan"};
static const char *const words[] = {"fp16",   "fp32", "int32", "int8",  "uint4", "bool",
                                    "string", "true", "false", "ios15", "ios17", "ios26"};

static bool is_word_byte(uint8_t c) {
    return c == '_' || mil_is_digit((char)c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

// The word at or after an offset, so that short words are chosen as often as long ones.
static mil_span word_from(const uint8_t *data, size_t size, size_t at) {
    while (at < size && !(is_word_byte(data[at]) && (!at || !is_word_byte(data[at - 1]))))
        at++;
    size_t end = at;
    while (end < size && is_word_byte(data[end]) && end - at < LONGEST_WORD)
        end++;
    return (mil_span){(uint32_t)at, (uint32_t)end};
}

static const char *replacement_for(const uint8_t *data, size_t size, mil_span word, unsigned *seed,
                                   char copy[static LONGEST_WORD + 1]) {
    size_t choice = (size_t)rand_r(seed);
    if (mil_is_digit((char)data[word.start]))
        return numbers[choice % MIL_COUNT(numbers)];
    if (word.start > 1 && data[word.start - 2] == '=' && word.end < size && data[word.end] == '(' &&
        rand_r(seed) % 2)
        return mil_op_kind_text(1 + choice % (MIL_OP_COUNT - 1));
    if (rand_r(seed) % 2)
        return words[choice % MIL_COUNT(words)];
    mil_span other = word_from(data, size, choice % size);
    memcpy(copy, data + other.start, other.end - other.start);
    return copy;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    mil_span word = word_from(data, size, (size_t)rand_r(&seed) % (size + 1));
    if (word.start == word.end || rand_r(&seed) % 4 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    char copy[LONGEST_WORD + 1] = {0};
    mil_text text = mil_text_of(replacement_for(data, size, word, &seed, copy));
    size_t tail = size - word.end;
    if (word.start + text.length + tail > max_size)
        return size;
    memmove(data + word.start + text.length, data + word.end, tail);
    memcpy(data + word.start, text.data, text.length);
    return word.start + text.length + tail;
}
