//! Checks, builds and runs MIL programs for the Apple Neural Engine (ANE).
//!
//! ```
//! let report = milgate::check("../../examples/rules/ane/scatter.bad.mil")?;
//! assert!(!report.is_ok());
//! for error in report.errors() {
//!     eprintln!("{error}");
//! }
//! # Ok::<(), milgate::Error>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | check a file, or text with weights in memory | [`check`], [`check_text`], [`Program`] |
//! | check from a test or a build script | [`assert_passes!`], [`build`] |
//! | see where Core ML runs each op | [`plan`] |
//! | see whether the numbers survive fp16 | [`verify`] |
//! | fix what is in the way | [`mend`], [`Diagnostic::fix`] |
//! | write a program | [`Builder`], [`nn`], [`Checkpoint`] |
//! | run one | [`Device`], on an [`Ane`] or a [`Cpu`] |

mod arrays;
pub mod build;
mod builder;
mod checkpoint;
mod dependent;
mod device;
mod diagnostic;
mod dtype;
mod error;
mod ffi;
mod mending;
mod options;
mod plan;
mod ports;
mod program;
mod report;
mod tensor;
mod testing;
mod verification;

pub use half::{bf16, f16};

pub use builder::{Builder, Operand, Value, nn};
pub use checkpoint::Checkpoint;
pub use device::{Ane, Cpu, Device, Port, best_device};
pub use diagnostic::{Diagnostic, Edit, Fix, Position, Severity};
pub use dtype::{DType, Element};
pub use error::{Error, ErrorKind, Result};
pub use mending::{Figures, Findings, Mend, MendedText, Mending, mend};
pub use options::{Options, Route};
pub use plan::{Eligibility, FunctionPlan, Plan, PlannedOp, Processor, Segment, plan};
pub use ports::{PortLayout, Ports};
pub use program::{Program, Source};
pub use report::{Pass, Report, Reservations, Verdict, check, check_text, check_with};
pub use tensor::Tensor;
pub use verification::{Comparison, Reference, Verification, Verify, verify};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;
