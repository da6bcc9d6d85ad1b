//! Reads a file with Arrow's decoder, a batch at a time.
//!
//! Arrow's `FileReader` allocates whatever length the footer claims for a batch, so the batches are
//! handed to its `FileDecoder` from here. As when a table is read, a panic in Arrow is an error.

use std::cell::RefCell;
use std::io::SeekFrom;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::{FileDecoder, read_footer_length};
use arrow_ipc::{Block, FieldNode, root_as_footer, root_as_message};
use arrow_schema::SchemaRef;
use crc32fast::Hasher;

use super::{CHECKSUMS_KEY, Checksums, Column};
use crate::place::Source;
use crate::{Error, Place};

/// The footer's length and the closing magic bytes.
const TRAILER_LEN: usize = 10;
/// The continuation marker and the length that precede a batch's metadata.
const MESSAGE_PREFIX_LEN: usize = 8;
const TRUNCATED: &str = "it does not end as an Arrow file does, so it may be truncated";
const UNREADABLE: &str = "its parts do not fit together";

/// An open file whose footer has been read.
pub(crate) struct Reader<'p> {
    path: &'p Path,
    file: RefCell<Box<dyn Source>>,
    pub schema: SchemaRef,
    decoder: FileDecoder,
    /// Each starts within the file, and together they are no longer than it.
    blocks: Vec<Block>,
    checksums: Checksums,
}

impl<'p> Reader<'p> {
    pub fn open(place: &'p Place) -> Result<Self, Error> {
        let path = place.path();
        let (file, file_len) = place.open().map_err(Error::io("read", path))?;
        let file = RefCell::new(file);
        let truncated = || Error::damaged(path, TRUNCATED);
        let tail = |len: usize| {
            read_at(&file, path, file_len.checked_sub(len as u64).ok_or_else(truncated)?, len)
        };
        let trailer = tail(TRAILER_LEN)?.try_into().map_err(|_| truncated())?;
        let footer = tail(read_footer_length(trailer).map_err(|_| truncated())? + TRAILER_LEN)?;
        guarded(path, || {
            let footer = root_as_footer(&footer).map_err(|_| UNREADABLE)?;
            let schema = footer.schema().filter(|s| s.endianness().equals_to_target_endianness());
            let schema = SchemaRef::new(try_fb_to_schema(schema.ok_or(UNREADABLE)?)?);
            let blocks: Vec<_> = footer.recordBatches().into_iter().flatten().copied().collect();
            let claim = |left: u64, block: &Block| {
                let len = block_len(block)?;
                let end = len.checked_add(block.offset().try_into().ok()?)?;
                left.checked_sub(len).filter(|_| end <= file_len)
            };
            blocks.iter().try_fold(file_len, claim).ok_or("a batch lies outside the file")?;
            let checksums = (footer.custom_metadata().into_iter().flatten())
                .find_map(|entry| entry.value().filter(|_| entry.key() == Some(CHECKSUMS_KEY)));
            let checksums = serde_json::from_str(checksums.unwrap_or("{}"))?;
            let decoder = FileDecoder::new(schema.clone(), footer.version());
            Ok(Self { path, file, schema, decoder, blocks, checksums })
        })
    }

    /// The number of rows, and every column.
    pub fn read(&self) -> Result<(usize, Vec<Column>), Error> {
        let damaged = |reason: String| Error::damaged(self.path, reason);
        let columns = self.schema.fields().iter().map(|field| Column::empty(field));
        let mut columns = columns.collect::<Result<Vec<_>, _>>().map_err(damaged)?;
        let (mut rows, mut checksums) = (0_usize, vec![Hasher::new(); columns.len()]);
        for block in &self.blocks {
            let batch = self.batch(block)?;
            rows = rows.saturating_add(batch.num_rows());
            for (index, array) in batch.columns().iter().enumerate() {
                columns[index].extend(array, &mut checksums[index]);
            }
        }
        for (Column { name, .. }, found) in columns.iter().zip(checksums) {
            if !self.checksums.is_empty() && self.checksums.get(name) != Some(&found.finalize()) {
                return Err(damaged(format!("`{name}` does not match its checksum")));
            }
        }
        Ok((rows, columns))
    }

    fn batch(&self, block: &Block) -> Result<RecordBatch, Error> {
        let len = block_len(block).expect("blocks are checked on opening") as usize;
        let bytes = Buffer::from(read_at(&self.file, self.path, block.offset() as u64, len)?);
        guarded(self.path, || {
            let header = (bytes.get(MESSAGE_PREFIX_LEN..))
                .and_then(|message| root_as_message(message).ok()?.header_as_record_batch())
                .ok_or(UNREADABLE)?;
            // The format has neither, and Arrow believes the sizes that come with them.
            let mut nodes = header.nodes().into_iter().flatten();
            if header.compression().is_some() || nodes.clone().any(|node| node.null_count() != 0) {
                return Err("it has nulls or is compressed".into());
            }
            // No value takes less than a bit.
            if nodes.any(|node: &FieldNode| node.length() as u64 / 8 > len as u64) {
                return Err(UNREADABLE.into());
            }
            Ok(self.decoder.read_record_batch(block, &bytes)?.ok_or(UNREADABLE)?)
        })
    }
}

fn block_len(block: &Block) -> Option<u64> {
    Some(u64::try_from(block.metaDataLength()).ok()? + u64::try_from(block.bodyLength()).ok()?)
}

fn read_at(
    file: &RefCell<Box<dyn Source>>,
    path: &Path,
    offset: u64,
    len: usize,
) -> Result<Vec<u8>, Error> {
    let (mut file, mut bytes) = (file.borrow_mut(), vec![0; len]);
    (file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_exact(&mut bytes)))
        .map_err(Error::io("read", path))?;
    Ok(bytes)
}

fn guarded<T>(
    path: &Path,
    decode: impl FnOnce() -> Result<T, Box<dyn std::error::Error>>,
) -> Result<T, Error> {
    let outcome = catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(UNREADABLE.into()));
    outcome.map_err(|reason| Error::damaged(path, reason))
}
