//! A table in which numba kernels leave arrays for the host and for later kernels.
//!
//! It is rows of 64-bit words, zero at first. Row 0 is the header: whether an index was out of
//! range, and that index. Each later row is a slot: a lock, then numba's array struct (MemInfo,
//! parent, items, item size, data, shape, strides), which owns one reference.
//! `python/memsys/_numba_results.py` is the device's side.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use memsys::Module;
use memsys::cuda::{DeviceMemory, Grid, Stream, args};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;

use crate::array::{Array, Element};
use crate::error::{WaitsOnDrop, waiting};
use crate::heap::{self, Heap, lock};

const MEMINFO: usize = 1;
const DATA: usize = 5;
const SHAPE: usize = 6;

const MOST_SLOTS: i64 = i32::MAX as i64;
const MOST_DIMENSIONS: i64 = 32;

/// Slots that a numba kernel fills with arrays of its own: `results[i] = array`.
///
/// On the host, `results[i]` waits for the kernels and gives that array with no copy. A slot that
/// was never filled holds an empty array. As with any device array, one thread must not read it
/// while another launches a kernel that writes to it.
#[pyclass(frozen, sequence, module = "memsys")]
pub(crate) struct Results {
    len: usize,
    #[pyo3(get)]
    ndim: usize,
    element: Element,
    table: WaitsOnDrop<Table>,
    /// What the host last saw. Only a thread without the GIL takes the lock.
    seen: Mutex<Option<Shared>>,
    /// Whether a kernel has had it since. The old snapshot stays, since its drop would wait.
    lent: AtomicBool,
}

struct Table {
    heap: Heap,
    slots: References,
}

type Shared = Arc<WaitsOnDrop<Snapshot>>;

/// The table at one moment, with references of its own, so later kernels can overwrite slots.
struct Snapshot {
    words: Vec<i64>,
    _references: References,
}

/// A column of MemInfo pointers on the device, each of which owns a reference.
struct References {
    memory: DeviceMemory,
    first: u64,
    stride: u64,
    count: u64,
    /// The module of the last kernel that could store any. With none, all are null.
    module: Mutex<Option<Module>>,
    stream: Stream,
}

impl References {
    /// Runs a kernel of `each.ptx` after all the context's work, and waits for it.
    ///
    /// # Safety
    /// The references must be owned before an incref, and are given up by a decref.
    unsafe fn each(&self, kernel: &str) -> memsys::Result<()> {
        let Some(module) = lock(&self.module).clone() else { return Ok(()) };
        self.stream.context().synchronize()?;
        let (first, grid) = (self.memory.address() + self.first, Grid::covering(self.count as u32));
        // SAFETY: the column lies in the memory, and holds null or live pointers.
        unsafe {
            module.function(kernel)?.launch(
                grid,
                &self.stream,
                args![first, self.stride, self.count],
            )
        }?;
        Ok(self.stream.synchronize()?)
    }
}

impl Drop for References {
    fn drop(&mut self) {
        // SAFETY: this is their last use. If it fails, the context is lost and the heap with it.
        drop(unsafe { self.each("memsys_decref") });
    }
}

impl Results {
    fn width(&self) -> usize {
        SHAPE + 2 * self.ndim
    }

    fn take_snapshot(&self) -> memsys::Result<Snapshot> {
        let Table { heap, slots } = &*self.table;
        let stream = heap.checked()?;
        let words: Vec<i64> = slots.memory.to_vec(&stream)?;
        if words[0] != 0 {
            slots.memory.write(&[0i64], &stream)?;
        }
        let column: Vec<_> = words.chunks(self.width()).skip(1).map(|slot| slot[MEMINFO]).collect();
        let memory = DeviceMemory::new(stream.context(), size_of_val(&*column))?;
        if !column.is_empty() {
            memory.write(&column, &stream)?;
        }
        let module = Mutex::new(lock(&slots.module).clone());
        let copy = References { memory, first: 0, stride: 8, count: slots.count, module, stream };
        // SAFETY: the table owns each, and no kernel is running that could replace one.
        match unsafe { copy.each("memsys_incref") } {
            Ok(()) => Ok(Snapshot { words, _references: copy }),
            Err(error) => {
                lock(&copy.module).take();
                Err(error)
            }
        }
    }

    fn snapshot(&self, py: Python<'_>) -> PyResult<Shared> {
        let (snapshot, is_new) = waiting(py, || {
            let mut seen = lock(&self.seen);
            // Relaxed: the wait for the context orders the kernel's work.
            if self.lent.swap(false, Ordering::Relaxed) {
                *seen = None;
            }
            if let Some(snapshot) = &*seen {
                return Ok((snapshot.clone(), false));
            }
            let snapshot = Arc::new(WaitsOnDrop::new(self.take_snapshot()?));
            Ok((seen.insert(snapshot).clone(), true))
        })?;
        match snapshot.words[..2] {
            [1, index] if is_new => Err(PyIndexError::new_err(format!(
                "a kernel used index {index} of results that have {} slots",
                self.len
            ))),
            _ => Ok(snapshot),
        }
    }
}

#[pymethods]
impl Results {
    #[new]
    #[pyo3(signature = (slots, dtype, ndim=1))]
    fn new(py: Python<'_>, slots: i64, dtype: &Bound<'_, PyAny>, ndim: i64) -> PyResult<Self> {
        let within = |name, value, least, most| match (least..=most).contains(&value) {
            true => Ok(value as usize),
            false => Err(PyValueError::new_err(format!(
                "{name} is {value}, and must be from {least} to {most}"
            ))),
        };
        let len = within("slots", slots, 0, MOST_SLOTS)?;
        let ndim = within("ndim", ndim, 1, MOST_DIMENSIONS)?;
        let (element, heap) = (Element::of(dtype)?, heap::heap(py)?);
        let slots = waiting(py, || {
            let (stream, stride) = (heap.stream(), 8 * (SHAPE + 2 * ndim));
            let memory = DeviceMemory::zeroed(stream.context(), (len + 1) * stride, &stream)?;
            // A kernel may be on a stream that does not wait for this one.
            stream.synchronize()?;
            let (first, stride) = ((stride + 8 * MEMINFO) as u64, stride as u64);
            let module = Mutex::default();
            Ok(References { memory, first, stride, count: len as u64, module, stream })
        })?;
        let table = WaitsOnDrop::new(Table { heap, slots });
        Ok(Self { len, ndim, element, table, seen: Mutex::default(), lent: false.into() })
    }

    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.element.dtype(py)
    }

    fn __len__(&self) -> usize {
        self.len
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!("memsys.Results({}, '{}', ndim={})", self.len, self.dtype(py)?, self.ndim))
    }

    fn __getitem__(&self, py: Python<'_>, index: i64) -> PyResult<Array> {
        let at = if index < 0 { index + self.len as i64 } else { index } as usize;
        if at >= self.len {
            let len = self.len;
            return Err(PyIndexError::new_err(format!("index {index} of {len} slots")));
        }
        let snapshot = self.snapshot(py)?;
        let slot = &snapshot.words[(at + 1) * self.width()..][..self.width()];
        let (shape, strides) = slot[SHAPE..].split_at(self.ndim);
        let strides = match slot[MEMINFO] {
            0 => vec![self.element.size as i64; self.ndim],
            _ => strides.to_vec(),
        };
        let (data, shape) = (slot[DATA] as u64, shape.to_vec());
        let context = self.table.heap.runtime.context().clone();
        Ok(Array { data, shape, strides, element: self.element, context, owner: snapshot })
    }

    /// An error from a kernel must not pass for the end of the sequence.
    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let (builtins, len) = (this.py().import("builtins")?, this.get().len);
        let indexes = builtins.call_method1("range", (len,))?;
        builtins.call_method1("map", (this.getattr("__getitem__")?, indexes))
    }

    #[getter]
    fn _numba_type_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("memsys._numba_results")?.call_method1("type_of", (self.dtype(py)?, self.ndim))
    }

    /// The arguments that stand for it in a launch of a kernel of `module`.
    fn _lend(&self, module: &crate::module::Module) -> PyResult<(u64, usize)> {
        let Table { heap, slots } = &*self.table;
        *lock(&slots.module) = Some(module.bound(heap)?);
        self.lent.store(true, Ordering::Relaxed);
        Ok((slots.memory.address(), self.len))
    }
}
