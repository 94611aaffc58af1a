// Written by ../declare.py from the headers in include/milgate.
#![allow(non_camel_case_types)]

use std::ffi::*;

#[repr(C)]
pub struct mil_program {
    opaque: [*mut u8; 0],
}

pub type mil_print_style = c_uint;
pub const MIL_PRINT_CANONICAL: mil_print_style = 0;
pub const MIL_PRINT_FORMATTED: mil_print_style = 1;
pub const MIL_PRINT_JSON: mil_print_style = 2;

#[repr(C)]
pub struct mil_options {
    opaque: [*mut u8; 0],
}

#[repr(C)]
pub struct mil_result {
    opaque: [*mut u8; 0],
}

#[repr(C)]
pub struct mil_diagnostic {
    opaque: [*mut u8; 0],
}

#[repr(C)]
pub struct mil_pass {
    opaque: [*mut u8; 0],
}

pub type mil_verdict = c_uint;
pub const MIL_PASS: mil_verdict = 0;
pub const MIL_BLOCKED: mil_verdict = 1;
pub const MIL_INVALID: mil_verdict = 2;
pub const MIL_UNREADABLE: mil_verdict = 3;

pub type mil_severity = c_uint;
pub const MIL_NOTE: mil_severity = 0;
pub const MIL_WARNING: mil_severity = 1;
pub const MIL_ERROR: mil_severity = 2;

pub type mil_reservation = c_uint;
pub const MIL_INFERRED_OPS: mil_reservation = 0;
pub const MIL_UNRECORDED_OPS: mil_reservation = 1;
pub const MIL_UNCHECKED_OPS: mil_reservation = 2;
pub const MIL_UNCHECKED_WEIGHTS: mil_reservation = 3;
pub const MIL_SILENCED_FINDINGS: mil_reservation = 4;

pub type mil_ane_status = c_uint;
pub const MIL_ANE_OK: mil_ane_status = 0;
pub const MIL_ANE_BAD_REQUEST: mil_ane_status = 1;
pub const MIL_ANE_NO_RESOURCE: mil_ane_status = 2;
pub const MIL_ANE_ABSENT: mil_ane_status = 3;
pub const MIL_ANE_REFUSED: mil_ane_status = 4;
pub const MIL_ANE_NO_VERDICT: mil_ane_status = 5;

#[repr(C)]
pub struct mil_ane_model {
    opaque: [*mut u8; 0],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_ane_shape {
    pub input: *const c_char,
    pub dims: *const i64,
    pub rank: usize,
}

#[repr(C)]
pub struct mil_ane_port {
    opaque: [*mut u8; 0],
}

#[repr(C)]
pub struct mil_builder {
    opaque: [*mut u8; 0],
}

#[repr(C)]
pub struct mil_var {
    opaque: [*mut u8; 0],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_dims {
    pub sizes: *const i64,
    pub rank: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_input_dims {
    pub input: *const c_char,
    pub dims: mil_dims,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_arg {
    pub name: *const c_char,
    pub var: *mut mil_var,
}

pub type mil_eval_status = c_uint;
pub const MIL_EVAL_OK: mil_eval_status = 0;
pub const MIL_EVAL_BAD_REQUEST: mil_eval_status = 1;
pub const MIL_EVAL_NO_RESOURCE: mil_eval_status = 2;
pub const MIL_EVAL_INVALID: mil_eval_status = 3;
pub const MIL_EVAL_UNSUPPORTED: mil_eval_status = 4;
pub const MIL_EVAL_FAULT: mil_eval_status = 5;

#[repr(C)]
pub struct mil_eval_model {
    opaque: [*mut u8; 0],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_traced_value {
    pub name: *const c_char,
    pub op: *const c_char,
    pub r#type: *const c_char,
    pub line: c_uint,
    pub lowest: f64,
    pub highest: f64,
    pub infinities: i64,
    pub nans: i64,
}

pub type mil_tracer = unsafe extern "C" fn(context: *mut c_void, value: *const mil_traced_value);

pub type mil_eval_shape = mil_ane_shape;

#[repr(C)]
pub struct mil_eval_port {
    opaque: [*mut u8; 0],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_array {
    pub name: *const c_char,
    pub r#type: *const c_char,
    pub dims: *const i64,
    pub rank: usize,
    pub data: *const c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_difference {
    pub count: i64,
    pub unequal: i64,
    pub not_finite: i64,
    pub relative_error: f64,
    pub cosine: f64,
    pub largest: f64,
    pub largest_at: i64,
    pub rows: i64,
    pub agreeing_rows: i64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_verify_progress {
    pub function: *const c_char,
    pub run: usize,
    pub run_count: usize,
    pub step: usize,
    pub step_count: usize,
    pub op: usize,
    pub op_count: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_verify_request {
    pub options: *const mil_options,
    pub function: *const c_char,
    pub inputs: *const mil_array,
    pub input_count: usize,
    pub expected: *const mil_array,
    pub expected_count: usize,
    pub against: *const mil_program,
    pub tolerance: f64,
    pub steps: usize,
    pub budget: f64,
    pub threads: c_uint,
    pub progress:
        Option<unsafe extern "C" fn(context: *mut c_void, progress: *const mil_verify_progress)>,
    pub context: *mut c_void,
}

#[repr(C)]
pub struct mil_verification {
    opaque: [*mut u8; 0],
}

pub type mil_reference_kind = c_uint;
pub const MIL_VERSUS_WIDENED: mil_reference_kind = 0;
pub const MIL_VERSUS_EXPECTED: mil_reference_kind = 1;
pub const MIL_VERSUS_OTHER: mil_reference_kind = 2;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_verified_output {
    pub function: *const c_char,
    pub name: *const c_char,
    pub run: usize,
    pub reference: mil_reference_kind,
    pub difference: mil_difference,
    pub nans: i64,
    pub is_ok: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_mend_request {
    pub options: *const mil_options,
    pub unsafe_fixes: bool,
    pub without_running: bool,
    pub inputs: *const mil_array,
    pub input_count: usize,
    pub threads: c_uint,
}

#[repr(C)]
pub struct mil_mending {
    opaque: [*mut u8; 0],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_mended_text {
    pub text: *const c_char,
    pub weights_path: *const c_char,
    pub weights: *const c_void,
    pub weights_size: usize,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_model_figures {
    pub eligible_percent: f64,
    pub doubted_percent: f64,
    pub crossings: i64,
    pub weight_bytes: u64,
    pub error: f64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mil_mending_entry {
    pub rule: *const c_char,
    pub count: usize,
    pub note: *const c_char,
}

#[repr(C)]
pub struct mil_plan {
    opaque: [*mut u8; 0],
}

pub type mil_processor = c_uint;
pub const MIL_ON_CPU: mil_processor = 0;
pub const MIL_ON_ANE: mil_processor = 1;

pub type mil_op_eligibility = c_uint;
pub const MIL_ELIGIBLE: mil_op_eligibility = 0;
pub const MIL_IN_DOUBT: mil_op_eligibility = 1;
pub const MIL_INELIGIBLE: mil_op_eligibility = 2;

#[repr(C)]
pub struct mil_function_ports {
    opaque: [*mut u8; 0],
}

#[repr(C)]
pub struct mil_port_info {
    opaque: [*mut u8; 0],
}

#[repr(C)]
pub struct mil_checkpoint {
    opaque: [*mut u8; 0],
}

#[repr(C)]
pub struct mil_checkpoint_tensor {
    opaque: [*mut u8; 0],
}

unsafe extern "C" {
    pub fn mil_version() -> *const c_char;
    pub fn mil_string_free(string: *mut c_char);
    pub fn mil_program_load(path: *const c_char) -> *mut mil_program;
    pub fn mil_program_parse(
        path: *const c_char,
        text: *const c_char,
        length: usize,
    ) -> *mut mil_program;
    pub fn mil_program_set_weights(
        program: *mut mil_program,
        path: *const c_char,
        bytes: *const c_void,
        size: usize,
    ) -> bool;
    pub fn mil_program_weights(
        program: *const mil_program,
        path: *const c_char,
        size: *mut usize,
    ) -> *const c_void;
    pub fn mil_program_weight_file(program: *const mil_program, index: usize) -> *mut c_char;
    pub fn mil_program_source(program: *const mil_program, length: *mut usize) -> *const c_char;
    pub fn mil_program_next_stage(program: *const mil_program) -> *mut mil_program;
    pub fn mil_program_free(program: *mut mil_program);
    pub fn mil_program_print(program: *const mil_program, style: mil_print_style) -> *mut c_char;
    pub fn mil_options_new() -> *mut mil_options;
    pub fn mil_options_set(
        options: *mut mil_options,
        name: *const c_char,
        value: *const c_char,
    ) -> bool;
    pub fn mil_options_error(options: *const mil_options) -> *const c_char;
    pub fn mil_options_free(options: *mut mil_options);
    pub fn mil_verdict_name(verdict: mil_verdict) -> *const c_char;
    pub fn mil_severity_name(severity: mil_severity) -> *const c_char;
    pub fn mil_check(program: *const mil_program, options: *const mil_options) -> *mut mil_result;
    pub fn mil_result_free(result: *mut mil_result);
    pub fn mil_result_verdict(result: *const mil_result) -> mil_verdict;
    pub fn mil_result_ok(result: *const mil_result) -> bool;
    pub fn mil_result_pass(result: *const mil_result) -> *const mil_pass;
    pub fn mil_result_reservations(result: *const mil_result, kind: mil_reservation) -> usize;
    pub fn mil_result_needs(
        result: *const mil_result,
        macos: *mut c_uint,
        ios: *mut c_uint,
    ) -> bool;
    pub fn mil_result_count(result: *const mil_result) -> usize;
    pub fn mil_result_diagnostic(result: *const mil_result, index: usize) -> *const mil_diagnostic;
    pub fn mil_result_render(result: *const mil_result, format: *const c_char) -> *mut c_char;
    pub fn mil_diagnostic_rule(diagnostic: *const mil_diagnostic) -> *const c_char;
    pub fn mil_diagnostic_severity(diagnostic: *const mil_diagnostic) -> mil_severity;
    pub fn mil_diagnostic_message(diagnostic: *const mil_diagnostic) -> *const c_char;
    pub fn mil_diagnostic_help(diagnostic: *const mil_diagnostic) -> *const c_char;
    pub fn mil_diagnostic_function(diagnostic: *const mil_diagnostic) -> *const c_char;
    pub fn mil_diagnostic_shape(
        diagnostic: *const mil_diagnostic,
        index: usize,
        sizes: *mut *const i64,
        rank: *mut usize,
    ) -> *const c_char;
    pub fn mil_diagnostic_line(diagnostic: *const mil_diagnostic) -> c_uint;
    pub fn mil_diagnostic_column(diagnostic: *const mil_diagnostic) -> c_uint;
    pub fn mil_diagnostic_end_line(diagnostic: *const mil_diagnostic) -> c_uint;
    pub fn mil_diagnostic_end_column(diagnostic: *const mil_diagnostic) -> c_uint;
    pub fn mil_diagnostic_edit(
        diagnostic: *const mil_diagnostic,
        index: usize,
        start: *mut usize,
        end: *mut usize,
    ) -> *const c_char;
    pub fn mil_diagnostic_fix_is_safe(diagnostic: *const mil_diagnostic) -> bool;
    pub fn mil_diagnostic_assumption(diagnostic: *const mil_diagnostic) -> *const c_char;
    pub fn mil_ane_target_host(options: *mut mil_options) -> bool;
    pub fn mil_ane_compile(pass: *const mil_pass, model: *mut *mut mil_ane_model)
    -> mil_ane_status;
    pub fn mil_ane_load(model: *mut mil_ane_model) -> mil_ane_status;
    pub fn mil_ane_error(model: *const mil_ane_model) -> *const c_char;
    pub fn mil_ane_free(model: *mut mil_ane_model);
    pub fn mil_ane_select(
        model: *mut mil_ane_model,
        function: *const c_char,
        shapes: *const mil_ane_shape,
        shape_count: usize,
    ) -> mil_ane_status;
    pub fn mil_ane_set(
        model: *mut mil_ane_model,
        input: *const c_char,
        r#type: *const c_char,
        data: *const c_void,
        size: usize,
    ) -> mil_ane_status;
    pub fn mil_ane_run(model: *mut mil_ane_model) -> mil_ane_status;
    pub fn mil_ane_get(
        model: *mut mil_ane_model,
        output: *const c_char,
        r#type: *const c_char,
        data: *mut c_void,
        size: usize,
    ) -> mil_ane_status;
    pub fn mil_ane_input(model: *const mil_ane_model, index: usize) -> *const mil_ane_port;
    pub fn mil_ane_output(model: *const mil_ane_model, index: usize) -> *const mil_ane_port;
    pub fn mil_ane_port_name(port: *const mil_ane_port) -> *const c_char;
    pub fn mil_ane_port_type(port: *const mil_ane_port) -> *const c_char;
    pub fn mil_ane_port_rank(port: *const mil_ane_port) -> usize;
    pub fn mil_ane_port_dims(port: *const mil_ane_port) -> *const i64;
    pub fn mil_ane_port_size(port: *const mil_ane_port) -> usize;
    pub fn mil_builder_new(path: *const c_char) -> *mut mil_builder;
    pub fn mil_builder_finish(b: *mut mil_builder) -> *mut mil_program;
    pub fn mil_builder_error(b: *const mil_builder) -> *const c_char;
    pub fn mil_builder_clear_error(b: *mut mil_builder);
    pub fn mil_builder_free(b: *mut mil_builder);
    pub fn mil_build_info(b: *mut mil_builder, key: *const c_char, value: *const c_char) -> bool;
    pub fn mil_build_function(
        b: *mut mil_builder,
        name: *const c_char,
        opset: *const c_char,
    ) -> bool;
    pub fn mil_build_input(
        b: *mut mil_builder,
        name: *const c_char,
        dtype: *const c_char,
        dims: mil_dims,
    ) -> *mut mil_var;
    pub fn mil_build_state(
        b: *mut mil_builder,
        name: *const c_char,
        dtype: *const c_char,
        dims: mil_dims,
    ) -> *mut mil_var;
    pub fn mil_build_output(b: *mut mil_builder, name: *const c_char, var: *mut mil_var) -> bool;
    pub fn mil_build_shapes(
        b: *mut mil_builder,
        shapes: *const mil_input_dims,
        count: usize,
    ) -> bool;
    pub fn mil_build_literal(
        b: *mut mil_builder,
        dtype: *const c_char,
        dims: mil_dims,
        elements: *const f64,
    ) -> *mut mil_var;
    pub fn mil_build_string(b: *mut mil_builder, text: *const c_char) -> *mut mil_var;
    pub fn mil_build_weight(
        b: *mut mil_builder,
        name: *const c_char,
        dtype: *const c_char,
        dims: mil_dims,
        data_dtype: *const c_char,
        data: *const c_void,
    ) -> *mut mil_var;
    pub fn mil_build_quantized(
        b: *mut mil_builder,
        name: *const c_char,
        dtype: *const c_char,
        dims: mil_dims,
        data_dtype: *const c_char,
        data: *const c_void,
        block_size: i64,
    ) -> *mut mil_var;
    pub fn mil_build_dequantized(
        b: *mut mil_builder,
        codes: *mut mil_var,
        scales: *mut mil_var,
        offsets: *mut mil_var,
    ) -> *mut mil_var;
    pub fn mil_build_ints(b: *mut mil_builder, items: mil_dims) -> *mut mil_var;
    pub fn mil_build_op(
        b: *mut mil_builder,
        op: *const c_char,
        args: *const mil_arg,
        count: usize,
    ) -> *mut mil_var;
    pub fn mil_builder_op_name(index: usize) -> *const c_char;
    pub fn mil_build_several(
        b: *mut mil_builder,
        vars: *const *mut mil_var,
        count: usize,
    ) -> *mut mil_var;
    pub fn mil_var_next(var: *const mil_var) -> *mut mil_var;
    pub fn mil_var_dtype(var: *const mil_var) -> *const c_char;
    pub fn mil_var_dims(var: *const mil_var) -> mil_dims;
    pub fn mil_build_rms_norm(
        b: *mut mil_builder,
        x: *mut mil_var,
        gain: *mut mil_var,
        axis: c_int,
        epsilon: f64,
    ) -> *mut mil_var;
    pub fn mil_build_linear(
        b: *mut mil_builder,
        x: *mut mil_var,
        weight: *mut mil_var,
        bias: *mut mil_var,
    ) -> *mut mil_var;
    pub fn mil_build_swiglu(
        b: *mut mil_builder,
        x: *mut mil_var,
        gate: *mut mil_var,
        up: *mut mil_var,
        down: *mut mil_var,
    ) -> *mut mil_var;
    pub fn mil_build_split_heads(b: *mut mil_builder, x: *mut mil_var, heads: i64) -> *mut mil_var;
    pub fn mil_build_merge_heads(b: *mut mil_builder, x: *mut mil_var) -> *mut mil_var;
    pub fn mil_build_rotary(
        b: *mut mil_builder,
        x: *mut mil_var,
        cosines: *mut mil_var,
        sines: *mut mil_var,
    ) -> *mut mil_var;
    pub fn mil_build_attention(
        b: *mut mil_builder,
        query: *mut mil_var,
        keys: *mut mil_var,
        values: *mut mil_var,
        mask: *mut mil_var,
        scale: f64,
    ) -> *mut mil_var;
    pub fn mil_build_cache_update(
        b: *mut mil_builder,
        cache: *mut mil_var,
        update: *mut mil_var,
        slots: *mut mil_var,
    ) -> *mut mil_var;
    pub fn mil_eval_prepare(
        program: *const mil_program,
        model: *mut *mut mil_eval_model,
    ) -> mil_eval_status;
    pub fn mil_eval_use_threads(model: *mut mil_eval_model, threads: c_uint);
    pub fn mil_eval_error(model: *const mil_eval_model) -> *const c_char;
    pub fn mil_eval_free(model: *mut mil_eval_model);
    pub fn mil_eval_simulate(
        model: *mut mil_eval_model,
        options: *const mil_options,
    ) -> mil_eval_status;
    pub fn mil_eval_trace(
        model: *mut mil_eval_model,
        tracer: Option<mil_tracer>,
        context: *mut c_void,
    );
    pub fn mil_eval_select(
        model: *mut mil_eval_model,
        function: *const c_char,
        shapes: *const mil_eval_shape,
        shape_count: usize,
    ) -> mil_eval_status;
    pub fn mil_eval_set(
        model: *mut mil_eval_model,
        input: *const c_char,
        r#type: *const c_char,
        data: *const c_void,
        size: usize,
    ) -> mil_eval_status;
    pub fn mil_eval_run(model: *mut mil_eval_model) -> mil_eval_status;
    pub fn mil_eval_get(
        model: *mut mil_eval_model,
        output: *const c_char,
        r#type: *const c_char,
        data: *mut c_void,
        size: usize,
    ) -> mil_eval_status;
    pub fn mil_eval_input(model: *const mil_eval_model, index: usize) -> *const mil_eval_port;
    pub fn mil_eval_output(model: *const mil_eval_model, index: usize) -> *const mil_eval_port;
    pub fn mil_eval_port_name(port: *const mil_eval_port) -> *const c_char;
    pub fn mil_eval_port_type(port: *const mil_eval_port) -> *const c_char;
    pub fn mil_eval_port_rank(port: *const mil_eval_port) -> usize;
    pub fn mil_eval_port_dims(port: *const mil_eval_port) -> *const i64;
    pub fn mil_eval_port_size(port: *const mil_eval_port) -> usize;
    pub fn mil_compare(
        tested: *const mil_array,
        reference: *const mil_array,
        difference: *mut mil_difference,
    ) -> bool;
    pub fn mil_verify(
        program: *const mil_program,
        request: *const mil_verify_request,
        verification: *mut *mut mil_verification,
    ) -> mil_eval_status;
    pub fn mil_verification_error(verification: *const mil_verification) -> *const c_char;
    pub fn mil_verification_free(verification: *mut mil_verification);
    pub fn mil_verification_ok(verification: *const mil_verification) -> bool;
    pub fn mil_verification_output(
        verification: *const mil_verification,
        index: usize,
    ) -> *const mil_verified_output;
    pub fn mil_verification_diagnostic(
        verification: *const mil_verification,
        index: usize,
    ) -> *const mil_diagnostic;
    pub fn mil_verification_render(
        verification: *const mil_verification,
        format: *const c_char,
    ) -> *mut c_char;
    pub fn mil_mend(
        program: *const mil_program,
        request: *const mil_mend_request,
        mending: *mut *mut mil_mending,
    ) -> mil_eval_status;
    pub fn mil_mending_error(mending: *const mil_mending) -> *const c_char;
    pub fn mil_mending_free(mending: *mut mil_mending);
    pub fn mil_mending_ok(mending: *const mil_mending) -> bool;
    pub fn mil_mending_program(mending: *const mil_mending) -> *const mil_program;
    pub fn mil_mending_write(mending: *mut mil_mending, path: *const c_char) -> bool;
    pub fn mil_mending_text(mending: *mut mil_mending, text: *mut mil_mended_text) -> bool;
    pub fn mil_mending_before(mending: *const mil_mending) -> *const mil_model_figures;
    pub fn mil_mending_after(mending: *const mil_mending) -> *const mil_model_figures;
    pub fn mil_mending_fixed(mending: *const mil_mending, index: usize)
    -> *const mil_mending_entry;
    pub fn mil_mending_left(mending: *const mil_mending, index: usize) -> *const mil_mending_entry;
    pub fn mil_mending_interface_change(mending: *const mil_mending, index: usize)
    -> *const c_char;
    pub fn mil_mending_note(mending: *const mil_mending, index: usize) -> *const c_char;
    pub fn mil_mending_render(mending: *const mil_mending, format: *const c_char) -> *mut c_char;
    pub fn mil_processor_name(processor: mil_processor) -> *const c_char;
    pub fn mil_op_eligibility_name(eligibility: mil_op_eligibility) -> *const c_char;
    pub fn mil_result_plan_count(result: *const mil_result) -> usize;
    pub fn mil_result_plan(result: *const mil_result, index: usize) -> *const mil_plan;
    pub fn mil_result_render_plan(result: *const mil_result, format: *const c_char) -> *mut c_char;
    pub fn mil_plan_function(plan: *const mil_plan) -> *const c_char;
    pub fn mil_plan_target(plan: *const mil_plan) -> *const c_char;
    pub fn mil_plan_target_label(plan: *const mil_plan) -> *const c_char;
    pub fn mil_plan_eligible_percent(plan: *const mil_plan) -> f64;
    pub fn mil_plan_doubted_percent(plan: *const mil_plan) -> f64;
    pub fn mil_plan_expected_percent(plan: *const mil_plan) -> f64;
    pub fn mil_plan_milliseconds(plan: *const mil_plan) -> f64;
    pub fn mil_plan_crossings(plan: *const mil_plan) -> usize;
    pub fn mil_plan_segment_count(plan: *const mil_plan) -> usize;
    pub fn mil_plan_segment_device(plan: *const mil_plan, segment: usize) -> mil_processor;
    pub fn mil_plan_segment_milliseconds(plan: *const mil_plan, segment: usize) -> f64;
    pub fn mil_plan_segment_cut(plan: *const mil_plan, segment: usize) -> usize;
    pub fn mil_plan_op_count(plan: *const mil_plan) -> usize;
    pub fn mil_plan_op_result(plan: *const mil_plan, op: usize) -> *const c_char;
    pub fn mil_plan_op_kind(plan: *const mil_plan, op: usize) -> *const c_char;
    pub fn mil_plan_op_module(plan: *const mil_plan, op: usize) -> *const c_char;
    pub fn mil_plan_op_eligibility(plan: *const mil_plan, op: usize) -> mil_op_eligibility;
    pub fn mil_plan_op_rule(plan: *const mil_plan, op: usize) -> *const c_char;
    pub fn mil_plan_op_reason(plan: *const mil_plan, op: usize) -> *const c_char;
    pub fn mil_plan_op_device(plan: *const mil_plan, op: usize) -> mil_processor;
    pub fn mil_plan_op_milliseconds(plan: *const mil_plan, op: usize) -> f64;
    pub fn mil_plan_op_segment(plan: *const mil_plan, op: usize) -> usize;
    pub fn mil_program_function(program: *const mil_program, index: usize) -> *const c_char;
    pub fn mil_function_ports_new(
        program: *const mil_program,
        function: *const c_char,
        shapes: *const mil_ane_shape,
        shape_count: usize,
    ) -> *mut mil_function_ports;
    pub fn mil_function_ports_error(ports: *const mil_function_ports) -> *const c_char;
    pub fn mil_function_ports_free(ports: *mut mil_function_ports);
    pub fn mil_function_ports_input(
        ports: *const mil_function_ports,
        index: usize,
    ) -> *const mil_port_info;
    pub fn mil_function_ports_output(
        ports: *const mil_function_ports,
        index: usize,
    ) -> *const mil_port_info;
    pub fn mil_port_name(port: *const mil_port_info) -> *const c_char;
    pub fn mil_port_type(port: *const mil_port_info) -> *const c_char;
    pub fn mil_port_dtype(port: *const mil_port_info) -> *const c_char;
    pub fn mil_port_dims(port: *const mil_port_info, rank: *mut usize) -> *const i64;
    pub fn mil_port_is_state(port: *const mil_port_info) -> bool;
    pub fn mil_port_is_used(port: *const mil_port_info) -> bool;
    pub fn mil_port_row_bytes(port: *const mil_port_info) -> i64;
    pub fn mil_port_row_stride(port: *const mil_port_info) -> i64;
    pub fn mil_port_bytes(port: *const mil_port_info) -> i64;
    pub fn mil_program_interface(
        program: *const mil_program,
        function: *const c_char,
    ) -> *mut c_char;
    pub fn mil_checkpoint_open(path: *const c_char) -> *mut mil_checkpoint;
    pub fn mil_checkpoint_error(checkpoint: *const mil_checkpoint) -> *const c_char;
    pub fn mil_checkpoint_free(checkpoint: *mut mil_checkpoint);
    pub fn mil_checkpoint_count(checkpoint: *const mil_checkpoint) -> usize;
    pub fn mil_checkpoint_at(
        checkpoint: *const mil_checkpoint,
        index: usize,
    ) -> *const mil_checkpoint_tensor;
    pub fn mil_checkpoint_find(
        checkpoint: *const mil_checkpoint,
        name: *const c_char,
    ) -> *const mil_checkpoint_tensor;
    pub fn mil_checkpoint_tensor_name(tensor: *const mil_checkpoint_tensor) -> *const c_char;
    pub fn mil_checkpoint_tensor_type(tensor: *const mil_checkpoint_tensor) -> *const c_char;
    pub fn mil_checkpoint_tensor_shape(
        tensor: *const mil_checkpoint_tensor,
        rank: *mut usize,
    ) -> *const i64;
    pub fn mil_checkpoint_tensor_elements(tensor: *const mil_checkpoint_tensor) -> usize;
    pub fn mil_checkpoint_tensor_bytes(tensor: *const mil_checkpoint_tensor) -> usize;
    pub fn mil_checkpoint_tensor_read(
        tensor: *const mil_checkpoint_tensor,
        bytes: *mut c_void,
        capacity: usize,
    ) -> c_int;
    pub fn mil_checkpoint_tensor_read_fp16(
        tensor: *const mil_checkpoint_tensor,
        elements: *mut u16,
        capacity: usize,
        overflows: *mut usize,
    ) -> c_int;
}
