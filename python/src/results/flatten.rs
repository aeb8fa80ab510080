//! Packs a table's rows into the arrays of a `memsys.Ragged`.

use std::sync::Arc;

use memsys::Result;
use memsys::internal::ragged::{Extents, Packer, Rows};

use super::Content;
use super::store::{Memory, Store};
use super::table::Table;
use super::text::RECORD;
use crate::array::{Array, Element};

/// `python/memsys/_ragged.py` says what each is.
pub(super) struct Packed {
    /// The outermost first.
    pub(super) offsets: Vec<Array>,
    pub(super) values: Array,
    pub(super) shapes: Option<Array>,
}

/// It returns once the arrays are complete.
///
/// # Safety
/// No kernel may be writing to the table, whose rows must be of `content`.
pub(super) unsafe fn flatten(table: &Table, content: Content) -> Result<Packed> {
    let job = Job { store: table.store(), packer: table.store().packer()? };
    // SAFETY: the caller answers for the table. Each record of a string describes live bytes.
    let packed = unsafe {
        match (content, table.ndim) {
            (Content::Numbers(element), ndim) => {
                job.numbers(table.rows(element.size), element, ndim)?
            }
            (Content::Text, 1) => job.numbers(table.rows(1), Element::BYTE, 1)?,
            (Content::Text, _) => {
                let record = 8 * RECORD as u64;
                let lists = table.rows(8).by_first_axis(record);
                let (offsets, records, count) = job.pack(&lists, record)?;
                let strings = Rows::of_arrays(records.address, record, count as u64, 1, 1);
                let mut packed = job.numbers(strings, Element::BYTE, 1)?;
                packed.offsets.insert(0, offsets);
                packed
            }
        }
    };
    job.store.stream.synchronize()?;
    Ok(packed)
}

struct Job<'a> {
    store: &'a Arc<Store>,
    packer: Arc<Packer>,
}

/// # Safety
/// For each method, the rows must be as [`Packer`] asks.
impl Job<'_> {
    unsafe fn numbers(&self, rows: Rows, element: Element, ndim: usize) -> Result<Packed> {
        // SAFETY: the caller answers for the rows, and each result is as large as its kernel asks.
        unsafe {
            let trailing = if ndim == 1 { Some(vec![]) } else { self.common_axes(&rows, ndim)? };
            let Some(trailing) = trailing else {
                let shapes = self.store.allocate(8 * rows.count() * ndim as u64)?;
                self.packer.shapes(&rows, shapes.address, &self.store.stream)?;
                let shapes =
                    shapes.into_array(vec![rows.count() as i64, ndim as i64], Element::WORD);
                let (offsets, values, total) = self.pack(&rows, element.size)?;
                let values = values.into_array(vec![total], element);
                return Ok(Packed { offsets: vec![offsets], values, shapes: Some(shapes) });
            };
            let item =
                trailing.iter().fold(element.size, |item, &len| item.saturating_mul(len as u64));
            let (offsets, values, total) = self.pack(&rows.by_first_axis(item), item)?;
            let values = values.into_array([vec![total], trailing].concat(), element);
            Ok(Packed { offsets: vec![offsets], values, shapes: None })
        }
    }

    /// The extents after the first, if all the rows that are not empty along the first agree on them.
    unsafe fn common_axes(&self, rows: &Rows, ndim: usize) -> Result<Option<Vec<i64>>> {
        let bytes = ndim * size_of::<Extents>();
        let memory = self.store.allocate(bytes as u64)?;
        memory.zero()?;
        // SAFETY: the memory is a zeroed `Extents` for each axis.
        let words = unsafe {
            self.packer.survey(rows, memory.address, &self.store.stream)?;
            self.store.words(memory.address, bytes / 8)?
        };
        let axes: &[Extents] = bytemuck::cast_slice(&words);
        let common = |axis: &Extents| match axes[0].largest {
            0 => Some(axis.largest as i64),
            _ => (axis.most == !axis.not_least).then_some(axis.most as i64),
        };
        Ok(axes[1..].iter().map(common).collect())
    }

    /// The offsets, the values, and their number of items. The copy of the values is only queued.
    unsafe fn pack(&self, rows: &Rows, item_bytes: u64) -> Result<(Array, Memory, i64)> {
        let (store, count) = (self.store, rows.count());
        let offsets = store.allocate(8 * (count + 1))?;
        // SAFETY: each result has the room that its kernel asks for.
        unsafe {
            self.packer.offsets(rows, offsets.address, &store.stream)?;
            let total = store.words(offsets.address + 8 * count, 1)?[0];
            // The sum saturates, and no shape can hold one that reads as negative.
            let bytes = u64::try_from(total).map_or(u64::MAX, |it| it.saturating_mul(item_bytes));
            let values = store.allocate(bytes)?;
            self.packer.gather(
                rows,
                offsets.address,
                values.address,
                total as u64,
                &store.stream,
            )?;
            Ok((offsets.into_array(vec![count as i64 + 1], Element::WORD), values, total))
        }
    }
}
