#include "rewrite/limits/variant.h"

#include "ops/query.h"

void mil_override(mil_rewriter *r, mil_overrides *overrides, mil_parameter_name name,
                  mil_operand operand) {
    MIL_PUSH(r->arena, *overrides, (mil_named_operand){name, operand});
}

mil_operand mil_parameter_of(const mil_op *op, mil_parameter_name name) {
    const mil_operand *operand = mil_op_operand(op, name);
    return operand ? *operand : (mil_operand){.value = mil_op_attribute(op, name)};
}

static bool add_overrides(mil_rewriter *r, mil_overrides *all, const mil_overrides *overrides,
                          mil_parameter_name name) {
    size_t before = all->count;
    for (size_t i = 0; i < overrides->count; i++)
        if (overrides->items[i].name == name)
            mil_override(r, all, name, overrides->items[i].operand);
    return all->count > before;
}

mil_operand mil_make_variant(mil_rewriter *r, const mil_op *op, const mil_overrides *overrides) {
    const mil_definition *definition = mil_definition_in(mil_op_kind_of(op), op->opset);
    mil_overrides all = {0};
    for (uint32_t i = 0; i < definition->parameter_count; i++) {
        mil_parameter_name name = definition->parameters[i].name;
        if (!add_overrides(r, &all, overrides, name))
            mil_override(r, &all, name, mil_parameter_of(op, name));
    }
    return mil_insert(&r->at, mil_op_kind_of(op), all.items, all.count);
}
