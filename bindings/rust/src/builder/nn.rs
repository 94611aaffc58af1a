//! The layers of a transformer, in forms that the ANE accepts.
//!
//! Activations are `[N, C, 1, S]`: batch, channels and positions. Heads are `[N, H, D, S]`, and a
//! cache holds `L` positions.

use milgate_sys as sys;

use super::{Operand, Value, Var};
use crate::error::{Error, Result};
use crate::ffi;

/// Calls the library with operands that are all of `x`'s builder.
#[track_caller]
fn layer<'b, const N: usize>(
    x: Value<'b>,
    others: [&dyn Operand; N],
    build: impl FnOnce(*mut sys::mil_builder, Var, [Var; N]) -> Result<Var>,
) -> Value<'b> {
    x.builder.value(|b| {
        let mut vars = [std::ptr::null_mut(); N];
        for (var, operand) in vars.iter_mut().zip(others) {
            *var = x.builder.var(operand)?;
        }
        build(b, x.var, vars)
    })
}

/// `x / sqrt(mean(x * x) + epsilon) * gain` along an axis, for any finite `x`. Axis 1 is the
/// channels, and axis 2 gives a norm for each head.
#[track_caller]
pub fn rms_norm<'b>(x: Value<'b>, gain: Option<Value>, axis: i32, epsilon: f64) -> Value<'b> {
    layer(x, [&gain], |b, x, [gain]| {
        // SAFETY: `layer` gives live values.
        Ok(unsafe { sys::mil_build_rms_norm(b, x, gain, axis, epsilon) })
    })
}

/// From `[N, C, 1, S]` to `[N, K, 1, S]`. The weight is `[K, C]`, as in PyTorch, and the bias `[K]`.
#[track_caller]
pub fn linear<'b>(x: Value<'b>, weight: Value, bias: Option<Value>) -> Value<'b> {
    layer(x, [&weight, &bias], |b, x, [weight, bias]| {
        // SAFETY: `layer` gives live values.
        Ok(unsafe { sys::mil_build_linear(b, x, weight, bias) })
    })
}

/// `down(silu(gate(x)) * up(x))`, each a [`linear`] layer with that weight.
#[track_caller]
pub fn swiglu<'b>(x: Value<'b>, gate: Value, up: Value, down: Value) -> Value<'b> {
    layer(x, [&gate, &up, &down], |b, x, [gate, up, down]| {
        // SAFETY: `layer` gives live values.
        Ok(unsafe { sys::mil_build_swiglu(b, x, gate, up, down) })
    })
}

/// From `[N, H * D, 1, S]` to `[N, H, D, S]`.
#[track_caller]
pub fn split_heads(x: Value<'_>, heads: usize) -> Value<'_> {
    // SAFETY: `layer` gives live values.
    layer(x, [], |b, x, []| Ok(unsafe { sys::mil_build_split_heads(b, x, ffi::c_size(heads)?) }))
}

/// From `[N, H, D, S]` to `[N, H * D, 1, S]`.
#[track_caller]
pub fn merge_heads(x: Value<'_>) -> Value<'_> {
    // SAFETY: `layer` gives live values.
    layer(x, [], |b, x, []| Ok(unsafe { sys::mil_build_merge_heads(b, x) }))
}

/// Rotates the pairs `(i, i + D/2)` of `[N, H, D, S]`. The tables are `[1, 1, D, S]`, with both
/// halves alike.
#[track_caller]
pub fn rotary<'b>(x: Value<'b>, cosines: Value, sines: Value) -> Value<'b> {
    layer(x, [&cosines, &sines], |b, x, [cosines, sines]| {
        // SAFETY: `layer` gives live values.
        Ok(unsafe { sys::mil_build_rotary(b, x, cosines, sines) })
    })
}

/// The query and the result are `[N, H, D, S]`. Keys and values are `[N, G, D, L]`, where `G`
/// divides `H`. The mask, `[1, 1, S, L]`, is added to the scores: 0 to attend, and -10000 not to.
/// The default scale is `1 / sqrt(D)`.
#[track_caller]
pub fn attention<'b>(
    query: Value<'b>,
    keys: Value,
    values: Value,
    mask: Option<Value>,
    scale: Option<f64>,
) -> Value<'b> {
    layer(query, [&keys, &values, &mask], |b, query, [keys, values, mask]| {
        if scale == Some(0.0) {
            return Err(Error::bad_request("the scale of attention cannot be 0"));
        }
        // SAFETY: `layer` gives live values.
        Ok(unsafe { sys::mil_build_attention(b, query, keys, values, mask, scale.unwrap_or(0.0)) })
    })
}

/// Writes `[N, G, D, S]` into a cache of `[N, G, D, L]`, and gives the new cache. Each row of
/// `slots`, `[1, 1, S, L]`, has a 1 where that position goes, or is all 0 to drop it.
#[track_caller]
pub fn cache_update<'b>(cache: Value<'b>, update: Value, slots: Value) -> Value<'b> {
    layer(cache, [&update, &slots], |b, cache, [update, slots]| {
        // SAFETY: `layer` gives live values.
        Ok(unsafe { sys::mil_build_cache_update(b, cache, update, slots) })
    })
}
