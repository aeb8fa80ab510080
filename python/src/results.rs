//! `memsys.Results`, in which numba kernels leave rows for the host and for later kernels.
//!
//! | Module | Job |
//! |---|---|
//! | `flatten` | All rows in one piece |
//! | `text` | Rows of strings |
//! | `table` | The slots, and the pages of them that the host reads |
//! | `store` | Device memory, and which kernels to wait for |

mod flatten;
pub(crate) mod store;
mod table;
mod text;

use std::collections::BTreeMap;
use std::ptr::without_provenance_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use memsys::cuda::Stream;
use parking_lot::Mutex;
use pyo3::exceptions::{PyIndexError, PyOverflowError, PyUnicodeError, PyValueError};
use pyo3::prelude::*;

use self::flatten::Packed;
use self::table::{Complaint, PAGE, Page, Table};
use crate::array::{Array, Element};
use crate::error::{Error, WaitsOnDrop, waiting};
use crate::heap;

const MOST_SLOTS: i64 = i32::MAX as i64;
const MOST_DIMENSIONS: i64 = 32;

/// What the rows are made of.
#[derive(Clone, Copy)]
enum Content {
    Numbers(Element),
    /// A row of one dimension is a string, and one of two is a list of strings.
    Text,
}

impl Content {
    fn of(dtype: &Bound<'_, PyAny>) -> PyResult<Self> {
        let numpy = dtype.py().import("numpy")?;
        let dtype = numpy.call_method1("dtype", (dtype,))?;
        match dtype.eq(numpy.call_method1("dtype", ("U",))?)? {
            true => Ok(Self::Text),
            false => Element::of(&dtype).map(Self::Numbers),
        }
    }
}

type SharedPage = Arc<WaitsOnDrop<Page>>;

/// Slots that a numba kernel fills with arrays, lists or strings: `results[i] = row`.
///
/// On the host, `flatten()` gives all the rows in one piece. `results[i]` waits for the kernels and
/// gives one, an array with no copy. A slot that was never filled holds an empty row. As with any
/// device array, one thread must not read it while another launches a kernel that writes to it.
///
/// With a `dtype` of `str`, a row is a string, or with `ndim=2` a list of strings.
#[pyclass(frozen, sequence, module = "memsys")]
pub(crate) struct Results {
    content: Content,
    table: WaitsOnDrop<Table>,
    /// What the host has read, by number. Only a thread without the GIL takes the lock.
    pages: Mutex<BTreeMap<usize, SharedPage>>,
    /// Whether a kernel has had it since. The old pages stay, since their drop would wait.
    ///
    /// It is relaxed: the wait for the context orders the kernel's work.
    is_stale: AtomicBool,
}

impl Results {
    /// The page that has slot `at`. If a graph may have written there, `recheck` looks.
    fn page(&self, at: usize, recheck: bool) -> memsys::Result<Result<SharedPage, Complaint>> {
        let (table, mut pages) = (&*self.table, self.pages.lock());
        let is_stale = self.is_stale.load(Ordering::Relaxed);
        if is_stale {
            pages.clear();
        }
        let mut known = pages.get(&(at / PAGE));
        if is_stale || table.is_untracked() && (recheck || known.is_none()) {
            table.heap.checked()?;
            if let Some(complaint) = table.take_complaint()? {
                return Ok(Err(complaint));
            }
            self.is_stale.store(false, Ordering::Relaxed);
            if let Some(page) = known
                && !table.agrees_with(page, at)?
            {
                known = None;
            }
        }
        if let Some(page) = known {
            return Ok(Ok(page.clone()));
        }
        // SAFETY: every kernel that had the table has been waited for.
        let page = Arc::new(WaitsOnDrop::new(unsafe { table.page(at) }?));
        pages.insert(at / PAGE, page.clone());
        Ok(Ok(page))
    }

    fn row<'py>(&self, py: Python<'py>, index: i64, recheck: bool) -> PyResult<Bound<'py, PyAny>> {
        let Table { len, ndim, .. } = *self.table;
        let at = if index < 0 { index + len as i64 } else { index } as usize;
        if at >= len {
            return Err(PyIndexError::new_err(format!("index {index} of {len} slots")));
        }
        let page = waiting(py, || self.page(at, recheck))?.map_err(|it| self.raise(py, it))?;
        let (slot, store) = (page.array(at), self.table.store());
        let Content::Numbers(element) = self.content else {
            // SAFETY: the page keeps the row.
            return unsafe { text::read(py, store, slot) };
        };
        let strides = slot.strides.map_or_else(|| vec![element.size as i64; ndim], Vec::from);
        let (data, shape, context) = (slot.data, slot.shape.to_vec(), store.context().clone());
        let array = Array { data, shape, strides, element, context, owner: page };
        Ok(Bound::new(py, array)?.into_any())
    }

    fn raise(&self, py: Python<'_>, complaint: Complaint) -> PyErr {
        match complaint {
            Complaint::Stuck => Error::new_err(
                "a kernel gave up waiting for a slot of these results, whose holder never let go; \
                 rows may be missing, so make new results",
            ),
            Complaint::Index(index) => PyIndexError::new_err(format!(
                "a kernel used index {index} of results that have {} slots",
                self.table.len
            )),
            Complaint::Overflow(slot) => match self.dtype(py) {
                Ok(dtype) => PyOverflowError::new_err(format!(
                    "a kernel's list for row {slot} has a number that {dtype} cannot hold, so the \
                     row was not stored; give the results a wider dtype"
                )),
                Err(error) => error,
            },
            Complaint::Surrogate(slot) => PyUnicodeError::new_err(format!(
                "a kernel's text for row {slot} has a surrogate, which UTF-8 cannot encode, so the \
                 row was not stored"
            )),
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
        let content = Content::of(dtype)?;
        if matches!(content, Content::Text) && ndim > 2 {
            return Err(PyValueError::new_err(format!(
                "ndim is {ndim}, and for str must be 1 (a row is a string) or 2 (a list of strings)"
            )));
        }
        let heap = heap::heap(py)?;
        let table = WaitsOnDrop::new(waiting(py, || Table::new(heap, len, ndim))?);
        Ok(Self { content, table, pages: Mutex::default(), is_stale: true.into() })
    }

    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match self.content {
            Content::Numbers(element) => element.dtype(py),
            Content::Text => py.import("numpy")?.call_method1("dtype", ("U",)),
        }
    }

    #[getter]
    fn ndim(&self) -> usize {
        self.table.ndim
    }

    /// A copy of all the rows, as a `memsys.Ragged`. It waits for the kernels that wrote them.
    fn flatten<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let packed = waiting(py, || {
            self.table.wait_for_writers()?;
            Ok(match self.table.take_complaint()? {
                Some(complaint) => Err(complaint),
                // SAFETY: every kernel that had the table has been waited for.
                None => Ok(unsafe { flatten::flatten(&self.table, self.content) }?),
            })
        })?;
        let Packed { offsets, values, shapes } = packed.map_err(|it| self.raise(py, it))?;
        let is_text = matches!(self.content, Content::Text);
        py.import("memsys._ragged")?.call_method1("assemble", (offsets, values, shapes, is_text))
    }

    fn __len__(&self) -> usize {
        self.table.len
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let Table { len, ndim, .. } = *self.table;
        let dtype = match self.content {
            Content::Numbers(element) => format!("'{}'", element.dtype(py)?),
            Content::Text => "str".into(),
        };
        Ok(format!("memsys.Results({len}, {dtype}, ndim={ndim})"))
    }

    fn __getitem__<'py>(&self, py: Python<'py>, index: i64) -> PyResult<Bound<'py, PyAny>> {
        self.row(py, index, true)
    }

    /// An error from a kernel must not pass for the end of the sequence.
    fn __iter__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        let (builtins, Self { table, is_stale, .. }) = (this.py().import("builtins")?, this.get());
        // One look at what a graph wrote then serves a whole page.
        is_stale.fetch_or(table.is_untracked(), Ordering::Relaxed);
        let indexes = builtins.call_method1("range", (table.len,))?;
        builtins.call_method1("map", (this.getattr("_next_row")?, indexes))
    }

    fn _next_row<'py>(&self, py: Python<'py>, index: i64) -> PyResult<Bound<'py, PyAny>> {
        self.row(py, index, false)
    }

    #[getter]
    fn _numba_type_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("memsys._numba_results")?.call_method1("type_of", (self.dtype(py)?, self.ndim()))
    }

    /// The arguments that stand for it in a launch of a kernel of `module`.
    fn _lend(&self, py: Python<'_>, module: &crate::module::Module) -> PyResult<(u64, usize)> {
        let module = module.bound(&self.table.heap)?;
        waiting(py, || self.table.wait_for_zeroing())?;
        self.is_stale.store(true, Ordering::Relaxed);
        Ok((self.table.lend(module), self.table.len))
    }

    /// Says that the launch for a `_lend` has just been queued on the CUstream `stream`.
    fn _launched(&self, py: Python<'_>, stream: usize) {
        let context = self.table.store().context();
        // SAFETY: the launcher still has the stream, which is of the kernel's context and so of ours.
        let stream = unsafe { Stream::from_raw(context, without_provenance_mut(stream)) };
        py.detach(|| self.table.mark_launch(&stream));
    }
}
