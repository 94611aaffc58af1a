use std::fmt;

use half::{bf16, f16};

use crate::dtype::{DType, Element};
use crate::error::{Error, Result};
use crate::ffi;

/// Dense numbers in row-major order, borrowed or owned.
///
/// ```
/// use milgate::{DType, Tensor};
///
/// let tokens = Tensor::new(&[1, 3], &[17_i32, 4, 9])?;
/// assert_eq!(tokens.dtype(), DType::Int32);
///
/// let x = Tensor::fp16(&[2], &[0.5, -1.0])?;
/// assert_eq!(x.to_f32()?, [0.5, -1.0]);
/// # Ok::<(), milgate::Error>(())
/// ```
#[derive(Clone)]
pub struct Tensor<'a> {
    dtype: DType,
    shape: Vec<usize>,
    storage: Storage<'a>,
}

/// Either kind is aligned for the tensor's elements.
#[derive(Clone)]
enum Storage<'a> {
    Borrowed(&'a [u8]),
    Owned { words: Vec<u64>, length: usize },
}

/// `unit` times the number of elements.
fn product(unit: usize, shape: &[usize]) -> Result<usize> {
    let product = shape.iter().try_fold(unit, |product, &size| product.checked_mul(size));
    product.ok_or_else(|| Error::bad_request(format!("the shape {shape:?} is too large")))
}

pub(crate) fn expect_count(shape: &[usize], given: usize) -> Result<()> {
    match product(1, shape)? {
        wanted if wanted == given => Ok(()),
        wanted => Err(Error::bad_request(format!(
            "the shape {shape:?} has {wanted} elements, not {given}"
        ))),
    }
}

fn byte_length(dtype: DType, shape: &[usize]) -> Result<usize> {
    if dtype == DType::String {
        return Err(Error::bad_request("a tensor holds numbers, not strings"));
    }
    Ok(product(dtype.bits(), shape)?.div_ceil(8))
}

impl<'a> Tensor<'a> {
    /// Borrows the elements, which must fill the shape.
    pub fn new<T: Element>(shape: &[usize], elements: &'a [T]) -> Result<Self> {
        expect_count(shape, elements.len())?;
        // SAFETY: an `Element` has no padding.
        let bytes = unsafe { ffi::slice(elements.as_ptr().cast(), size_of_val(elements)) };
        Ok(Tensor { dtype: T::DTYPE, shape: shape.to_vec(), storage: Storage::Borrowed(bytes) })
    }

    /// The type of its elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The size of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The elements as they lie in memory.
    pub fn bytes(&self) -> &[u8] {
        match &self.storage {
            Storage::Borrowed(bytes) => bytes,
            // SAFETY: the words cover that many bytes.
            Storage::Owned { words, length } => unsafe {
                ffi::slice(words.as_ptr().cast(), *length)
            },
        }
    }

    /// The elements, which must be of type `T`.
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        if T::DTYPE != self.dtype {
            return Err(Error::bad_request(format!(
                "the tensor is {}, not {}",
                self.dtype,
                T::DTYPE
            )));
        }
        let bytes = self.bytes();
        // SAFETY: the storage is aligned for `T`, and any bits are an `Element`.
        Ok(unsafe { ffi::slice(bytes.as_ptr().cast(), bytes.len() / size_of::<T>()) })
    }

    /// The elements of an fp16, bf16 or fp32 tensor, exactly.
    pub fn to_f32(&self) -> Result<Vec<f32>> {
        match self.dtype {
            DType::Fp16 => Ok(self.as_slice()?.iter().copied().map(f16::to_f32).collect()),
            DType::Bf16 => Ok(self.as_slice()?.iter().copied().map(bf16::to_f32).collect()),
            _ => Ok(self.as_slice()?.to_vec()),
        }
    }

    /// Copies the elements, if they are borrowed.
    pub fn into_owned(self) -> Result<Tensor<'static>> {
        let Tensor { dtype, shape, storage } = self;
        match storage {
            Storage::Borrowed(bytes) => Tensor::from_bytes(dtype, &shape, bytes),
            Storage::Owned { words, length } => {
                Ok(Tensor { dtype, shape, storage: Storage::Owned { words, length } })
            }
        }
    }
}

impl Tensor<'static> {
    /// Rounds each number to the nearest fp16. One beyond its range is an error.
    pub fn fp16(shape: &[usize], numbers: &[f32]) -> Result<Self> {
        let round = |&number: &f32| match f16::from_f32(number) {
            rounded if rounded.is_infinite() && number.is_finite() => {
                Err(Error::bad_request(format!("{number} is beyond the range of fp16")))
            }
            rounded => Ok(rounded),
        };
        Tensor::new(shape, &numbers.iter().map(round).collect::<Result<Vec<_>>>()?)?.into_owned()
    }

    /// Copies little-endian elements of any type. Those of fewer than 8 bits are packed, the first
    /// in the lowest bits.
    pub fn from_bytes(dtype: DType, shape: &[usize], bytes: &[u8]) -> Result<Self> {
        let (wanted, given) = (byte_length(dtype, shape)?, bytes.len());
        if wanted != given {
            let message = format!("{dtype} of shape {shape:?} has {wanted} bytes, not {given}");
            return Err(Error::bad_request(message));
        }
        Tensor::filled(dtype, shape, |storage| {
            storage.copy_from_slice(bytes);
            Ok(())
        })
    }

    /// A tensor of zeros.
    pub fn zeros(dtype: DType, shape: &[usize]) -> Result<Self> {
        Tensor::filled(dtype, shape, |_| Ok(()))
    }

    /// Gives `fill` the zeroed bytes of a new tensor.
    pub(crate) fn filled(
        dtype: DType,
        shape: &[usize],
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        let length = byte_length(dtype, shape)?;
        let (mut words, count) = (Vec::<u64>::new(), length.div_ceil(8));
        words.try_reserve_exact(count).map_err(|_| Error::out_of_memory())?;
        words.resize(count, 0);
        // SAFETY: the words cover that many bytes, and nothing else refers to them.
        fill(unsafe { std::slice::from_raw_parts_mut(words.as_mut_ptr().cast(), length) })?;
        Ok(Tensor { dtype, shape: shape.to_vec(), storage: Storage::Owned { words, length } })
    }
}

impl fmt::Debug for Tensor<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "tensor<{}, {:?}>", self.dtype, self.shape)
    }
}
