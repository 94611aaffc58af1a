#include "model/packing/weights.h"

#include <stdlib.h>

#include "file/path.h"
#include "model/blob_data.h"
#include "model/protobuf/encoder/blobs.h"
#include "model/protobuf/value.h"
#include "model/weight_gather.h"
#include "model/weight_store.h"

#define MODEL_PATH "@model_path/"
#define USUAL_FILE MIL_WEIGHTS_FOLDER "/weight.bin"

typedef struct target target;

// A file that a stage refers to.
typedef struct {
    const char *path;
    bool is_in_memory;
    target *target;
} source;

typedef struct {
    const mil_program *program;
    const source *source;
    mil_blob blob;
    size_t position; // among those of its target
} reference;

// A file of the package.
struct target {
    const char *name;
    const source *own; // the file that it is a copy of, unless it is gathered; or NULL
    MIL_VECTOR(reference) references;
    bool has_changed;
    mil_gathering *gathered;
};

typedef struct {
    mil_wire *wire;
    mil_arena *arena;
    mil_protobuf_decoder decoder;
    const mil_packed_stage *stage;
    mil_symbols sources, targets; // by path and by name
    MIL_VECTOR(target *) target_list;
    mil_symbols used; // each blob on disk, as its path and offset
    bool has_moves;
    mil_packed_weights packed;
} planner;

static bool is_plain_path(mil_text path, size_t *depth) {
    for (mil_text name; mil_text_split(&path, '/', &name); ++*depth)
        if (!name.length || mil_text_is(name, ".") || mil_text_is(name, ".."))
            return false;
    return true;
}

// Where a file can stay, or NULL. A new package has all in the one folder that coremltools reads.
static const char *own_name(const planner *p, const char *written) {
    size_t depth = 0;
    if (!mil_text_starts_with(mil_text_of(written), MODEL_PATH))
        return NULL;
    const char *name = written + strlen(MODEL_PATH);
    bool is_among_weights = mil_text_starts_with(mil_text_of(name), MIL_WEIGHTS_FOLDER "/");
    return is_plain_path(mil_text_of(name), &depth) &&
                   (p->stage->original->description || (is_among_weights && depth == 2))
               ? name
               : NULL;
}

static target *target_named(planner *p, const char *name) {
    mil_symbol *entry = mil_intern(&p->targets, mil_text_of(name));
    if (!entry->meaning) {
        entry->meaning = mil_arena_copy(p->arena, &(target){entry->text}, 1, sizeof(target));
        MIL_PUSH(p->arena, p->target_list, entry->meaning);
    }
    return entry->meaning;
}

static const source *source_of(planner *p, mil_text written) {
    const mil_program *program = p->stage->revised;
    const char *spelling =
        mil_arena_string(p->arena, written.data ? written.data : "", written.length);
    const char *path = mil_weight_path(p->arena, program, spelling);
    mil_symbol *entry = mil_intern(&p->sources, mil_text_of(path));
    if (entry->meaning)
        return entry->meaning;
    source *made = entry->meaning = MIL_NEW(p->arena, source, 1);
    *made = (source){path, mil_weights_in_memory(program, path)};
    const char *name = made->is_in_memory ? NULL : own_name(p, spelling);
    // A missing file cannot be gathered. It gets a place where it can be put later.
    if (!name && !made->is_in_memory && !mil_is_file(path)) {
        name = mil_arena_printf(p->arena, MIL_WEIGHTS_FOLDER "/%.*s",
                                MIL_TEXT_ARGS(mil_path_name(path)));
        p->has_moves = true;
    }
    if (name && !target_named(p, name)->own)
        (made->target = target_named(p, name))->own = made;
    else
        made->target = target_named(p, USUAL_FILE);
    if (!made->is_in_memory)
        MIL_PUSH(p->arena, p->packed.read, path);
    return made;
}

// As the text has it.
static mil_blob blob_of(planner *p, const mil_blob_reference *found) {
    mil_buffer path = {.arena = p->arena};
    for (size_t i = 0; i < found->path.length; i++) {
        mil_put(&path, found->path.data[i] == '\\' ? "\\" : "");
        mil_put_char(&path, found->path.data[i]);
    }
    mil_blob blob = {mil_protobuf_type(&p->decoder, found->type),
                     mil_intern(&p->decoder.program.symbols, mil_buffer_text(&path)),
                     found->offset};
    mil_arena_release(path.data);
    return blob;
}

static mil_symbol *mark_of(planner *p, const source *file, uint64_t offset) {
    const uint64_t key[] = {(uintptr_t)file, offset};
    return mil_intern(&p->used, (mil_text){(const char *)key, sizeof key});
}

static void note_use(void *context, mil_blob_reference *found) {
    planner *p = context;
    const source *file = source_of(p, found->path);
    target *to = file->target;
    reference use = {p->stage->revised, file, blob_of(p, found), to->references.count};
    MIL_PUSH(p->arena, to->references, use);
    to->has_changed |= to->own != file;
    mark_of(p, file, found->offset)->meaning = to;
}

static void note_former_use(void *context, mil_blob_reference *found) {
    planner *p = context;
    const source *file = source_of(p, found->path);
    file->target->has_changed |= !mark_of(p, file, found->offset)->meaning;
}

static void relocate(void *context, mil_blob_reference *found) {
    planner *p = context;
    const target *to = source_of(p, found->path)->target;
    mil_blob blob = blob_of(p, found);
    if (to->gathered)
        found->offset = mil_gathered_offset(to->gathered, p->stage->revised, &blob);
    found->path = mil_text_of(mil_arena_printf(p->arena, MODEL_PATH "%s", to->name));
}

// The file's own blobs keep their order, and the others follow as they are used.
static int compare_references(const void *left, const void *right) {
    const reference *a = left, *b = right;
    bool a_is_own = a->source == a->source->target->own,
         b_is_own = b->source == b->source->target->own;
    if (a_is_own != b_is_own)
        return a_is_own ? -1 : 1;
    uint64_t first = a_is_own ? a->blob.offset : a->position,
             second = a_is_own ? b->blob.offset : b->position;
    return (first > second) - (first < second);
}

static const char *gather(planner *p, target *file) {
    qsort(file->references.items, file->references.count, sizeof(reference), compare_references);
    file->gathered = mil_gathering_new(p->arena);
    const char *fault = NULL;
    for (size_t i = 0; !fault && i < file->references.count; i++)
        fault = mil_gather_blob(file->gathered, file->references.items[i].program,
                                &file->references.items[i].blob);
    return fault;
}

// The direct route bears a wrong size in a record, but Core ML's reader goes by it.
static const char *find_unsound_record(const planner *p, const target *file) {
    mil_blob_reader reader = {.arena = p->arena, .program = file->references.items[0].program};
    const char *fault = NULL;
    for (size_t i = 0; !fault && !p->stage->original->description && i < file->references.count;
         i++)
        fault = mil_locate_blob(&reader, &file->references.items[i].blob,
                                &(const mil_weight_version *){0}, &(mil_weight_record){0});
    return fault;
}

static bool has_only_own_blobs(const target *file) {
    for (size_t i = 0; i < file->references.count; i++)
        if (file->references.items[i].source != file->own)
            return false;
    return true;
}

static void settle(planner *p, target *file) {
    mil_packed_weight_file made = {file->name};
    const char *fault = NULL;
    if (!file->references.count) {
        if (!file->own)
            return;
    } else if (has_only_own_blobs(file) && !mil_is_file(file->own->path)) {
        made.source = file->own->path;
    } else if (!file->has_changed) {
        made.source = file->own->path;
        fault = find_unsound_record(p, file);
    } else {
        fault = gather(p, file);
        made.content = mil_gathered_file(file->gathered);
    }
    if (fault)
        mil_wire_fail(p->wire, "%s", fault);
    MIL_PUSH(p->arena, p->packed.files, made);
}

static void relocate_stage(planner *p) {
    mil_description *packed = p->stage->packed;
    mil_buffer program = {.arena = p->arena};
    mil_visit_blobs(&program, p->wire, packed->program, relocate, p);
    packed->is_revised |= !mil_text_equal(packed->program, mil_buffer_text(&program));
    packed->program = mil_buffer_text(&program);
}

mil_packed_weights mil_pack_weights(mil_wire *wire, const mil_packed_stage *stages, size_t count) {
    mil_arena *arena = wire->arena;
    planner p = {wire,
                 arena,
                 mil_new_protobuf_decoder(wire, (mil_text){0}),
                 .sources = {.arena = arena},
                 .targets = {.arena = arena},
                 .used = {.arena = arena}};
    for (p.stage = stages; p.stage < stages + count; p.stage++)
        mil_visit_blobs(NULL, wire, p.stage->packed->program, note_use, &p);
    for (p.stage = stages; p.stage < stages + count; p.stage++)
        if (p.stage->original->description)
            mil_visit_blobs(NULL, wire, p.stage->original->description->program, note_former_use,
                            &p);
    p.stage = stages;
    for (size_t i = 0; i < p.target_list.count && !wire->fault; i++) {
        settle(&p, p.target_list.items[i]);
        p.has_moves |= p.target_list.items[i]->gathered != NULL;
    }
    for (; p.has_moves && p.stage < stages + count; p.stage++)
        relocate_stage(&p);
    return p.packed;
}
