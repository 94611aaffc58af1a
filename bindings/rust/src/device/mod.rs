//! Running programs.

mod ane;
mod cpu;
mod model;

use std::collections::BTreeMap;
use std::fmt::Debug;

pub use ane::Ane;
pub use cpu::Cpu;
pub(crate) use cpu::evaluation_error;

use crate::dtype::DType;
use crate::error::Result;
use crate::options::{Options, Route};
use crate::program::Source;
use crate::report::check_with;
use crate::tensor::Tensor;

/// An input, an output or a state.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    /// Its name in the text.
    pub name: String,
    /// The type of its elements.
    pub dtype: DType,
    /// A size is `None` until a run has given it, if the shapes of the inputs do not.
    pub shape: Vec<Option<usize>>,
}

/// A program that is ready to run, on the [`Ane`] or the [`Cpu`].
///
/// Tensors must have their port's type and shape. An input keeps its value from run to run. A state
/// starts as zeros, and can be set like an input and read like an output.
pub trait Device: Debug + Send {
    /// Chooses the function that the other calls act on, and the shapes of its flexible inputs. A
    /// new device has chosen the default function and shapes, if there are any.
    fn select(&mut self, function: &str, shapes: &[(&str, &[usize])]) -> Result<()>;

    /// Chooses other shapes for the same function.
    fn select_shapes(&mut self, shapes: &[(&str, &[usize])]) -> Result<()>;

    /// The inputs of the chosen function, in the order declared.
    fn inputs(&self) -> Result<Vec<Port>>;

    /// Its outputs, and then its states.
    fn outputs(&self) -> Result<Vec<Port>>;

    /// Sets an input or a state.
    fn set(&mut self, name: &str, tensor: &Tensor) -> Result<()>;

    /// Runs the chosen function.
    fn run(&mut self) -> Result<()>;

    /// Reads an output or a state.
    fn get(&mut self, name: &str) -> Result<Tensor<'static>>;

    /// Sets these inputs, runs the chosen function at their shapes, and gives every output and
    /// state by name. The other inputs keep their values and shapes.
    fn predict(&mut self, inputs: &[(&str, &Tensor)]) -> Result<BTreeMap<String, Tensor<'static>>> {
        let kept = self.inputs()?.into_iter().filter_map(|port| {
            let is_given = inputs.iter().any(|&(name, _)| name == port.name);
            let shape: Vec<_> = port.shape.into_iter().collect::<Option<_>>()?;
            (!is_given).then_some((port.name, shape))
        });
        let kept: Vec<_> = kept.collect();
        let shapes = inputs.iter().map(|&(name, tensor)| (name, tensor.shape()));
        let shapes: Vec<_> =
            shapes.chain(kept.iter().map(|(name, shape)| (&**name, &**shape))).collect();
        self.select_shapes(&shapes)?;
        inputs.iter().try_for_each(|(name, tensor)| self.set(name, tensor))?;
        self.run()?;
        let outputs = self.outputs()?.into_iter();
        outputs.map(|Port { name, .. }| self.get(&name).map(|tensor| (name, tensor))).collect()
    }
}

/// The ANE if this machine has one, and otherwise the CPU. Either way the program must pass the
/// check on the direct route, so that what runs in CI would also compile on a Mac.
pub fn best_device(source: impl Source) -> Result<Box<dyn Device>> {
    let report = check_with(source, &Options::new().route(Route::Direct).target_host())?;
    let pass = report.pass()?;
    Ok(if Ane::is_present() {
        Box::new(Ane::compile(pass)?)
    } else {
        Box::new(Cpu::new(report.program())?)
    })
}
