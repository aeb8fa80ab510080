//! Rows of text. `python/memsys/_ragged_text.py` makes them.
//!
//! A string is its bytes in UTF-8. A list of strings is an array with a record for each: the
//! address of its bytes, their number, and a stride of one. The bytes lie one after another in the
//! same block.

use memsys::Result;
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::store::Store;
use super::table::Slot;
use crate::error::waiting;

/// The words of a string's record.
pub(super) const RECORD: usize = 3;

/// A `str` for a row of one dimension, and a list of them for one of two.
///
/// # Safety
/// The row must be one of text, and be kept alive.
pub(super) unsafe fn read<'py>(
    py: Python<'py>,
    store: &Store,
    row: Slot<'_>,
) -> PyResult<Bound<'py, PyAny>> {
    // SAFETY: the caller's promise is the same.
    let strings = waiting(py, || unsafe { strings_of(store, &row) })?;
    match row.shape.len() {
        1 => Ok(strings[0].as_str().into_pyobject(py)?.into_any()),
        _ => Ok(PyList::new(py, strings)?.into_any()),
    }
}

unsafe fn strings_of(store: &Store, row: &Slot<'_>) -> Result<Vec<String>> {
    let records = match *row.shape {
        [len] => vec![row.data as i64, len, 1],
        // SAFETY: the row is that many records.
        _ => unsafe { store.words(row.data, RECORD * row.shape[0] as usize) }?,
    };
    let lengths = records.chunks(RECORD).map(|record| record[1] as usize);
    let mut bytes = vec![0u8; lengths.clone().sum()];
    if !bytes.is_empty() {
        // SAFETY: they start at the first record's address, and no kernel changes them.
        unsafe { store.context().read(records[0] as u64, &mut bytes, &store.stream) }?;
    }
    let mut rest = bytes.as_slice();
    let parts = lengths.filter_map(|len| rest.split_off(..len));
    Ok(parts.map(|part| String::from_utf8_lossy(part).into_owned()).collect())
}
