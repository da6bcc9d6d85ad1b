//! Finds where each column's values lie in a file, trusting none of the sizes that it claims.
//!
//! Arrow's `FileReader` unwraps the block lengths in the footer, allocates whatever they claim, and
//! loads whole batches to give one column. So only its verified parsers of metadata are used here.
//! Batches and buffers must lie in order, without overlap, inside the file; hence all that a reader
//! allocates is in proportion to the file's length.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use arrow::datatypes::{DataType, Field, Schema};
use arrow::ipc::convert::try_fb_to_schema;
use arrow::ipc::reader::read_footer_length;
use arrow::ipc::{self, Block};
use flatbuffers::VerifierOptions;

use super::{CHECKSUMS_KEY, Checksums};
use crate::Error;

/// The footer's length and the closing magic bytes.
const TRAILER_LEN: usize = 10;
/// The continuation marker and the length that precede a batch's metadata.
const MESSAGE_PREFIX_LEN: usize = 8;
/// Parts of a footer can be shared, so a small one could otherwise unfold into a huge schema.
const MAX_FOOTER_EXPANSION: usize = 16;

/// The element types that can be read.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    F64,
    I64,
    Bool,
    U8,
    U32,
}

/// The values of one column in one batch.
pub(super) struct Span {
    pub offset: u64,
    pub count: usize,
}

pub(super) struct ColumnIndex {
    pub kind: Kind,
    list_len: Option<usize>,
    pub spans: Vec<Span>,
}

pub(super) struct Index {
    pub schema: Schema,
    pub rows: usize,
    pub columns: Vec<ColumnIndex>,
    pub checksums: Checksums,
}

impl Index {
    pub fn read(file: &mut File, path: &Path) -> Result<Self, Error> {
        let failed = Error::io("read", path);
        let truncated = || {
            Error::damaged(path, "it does not end as an Arrow file does, so it may be truncated")
        };
        let file_len = file.metadata().map_err(&failed)?.len();

        let trailer_start = file_len.checked_sub(TRAILER_LEN as u64).ok_or_else(truncated)?;
        let mut trailer = [0; TRAILER_LEN];
        read_at(file, trailer_start, &mut trailer).map_err(&failed)?;
        let footer_len = read_footer_length(trailer).map_err(|_| truncated())?;
        let footer_start = trailer_start.checked_sub(footer_len as u64).ok_or_else(truncated)?;
        let mut footer = vec![0; footer_len];
        read_at(file, footer_start, &mut footer).map_err(&failed)?;
        let (mut index, blocks) =
            Self::parse_footer(&footer).map_err(|reason| Error::damaged(path, reason))?;

        let mut unclaimed = Unclaimed { start: 0, end: footer_start };
        for block in blocks {
            let outside = || Error::damaged(path, "a batch lies outside the file or over another");
            let message = unclaimed
                .claim(0, block.offset(), block.metaDataLength().into())
                .ok_or_else(outside)?;
            let body = unclaimed.claim(message.end, 0, block.bodyLength()).ok_or_else(outside)?;
            let mut bytes = vec![0; message.len() as usize];
            read_at(file, message.start, &mut bytes).map_err(&failed)?;
            index.add_batch(&bytes, body).map_err(|reason| Error::damaged(path, reason))?;
        }
        Ok(index)
    }

    fn parse_footer(bytes: &[u8]) -> Result<(Self, Vec<Block>), String> {
        let unreadable = "its footer is unreadable";
        let limits = VerifierOptions {
            max_apparent_size: bytes.len().saturating_mul(MAX_FOOTER_EXPANSION),
            max_tables: bytes.len(),
            ..VerifierOptions::default()
        };
        let footer = ipc::root_as_footer_with_opts(&limits, bytes).map_err(|_| unreadable)?;
        let schema = footer.schema().ok_or(unreadable)?;
        if !schema.endianness().equals_to_target_endianness() {
            return Err("its byte order is not this machine's".into());
        }
        let schema = try_fb_to_schema(schema).map_err(|error| error.to_string())?;
        let columns = schema
            .fields()
            .iter()
            .map(|field| ColumnIndex::new(field))
            .collect::<Result<_, _>>()?;
        let checksums = (footer.custom_metadata().into_iter().flatten())
            .find(|entry| entry.key() == Some(CHECKSUMS_KEY))
            .map(|entry| serde_json::from_str(entry.value().unwrap_or_default()))
            .transpose()
            .map_err(|_| unreadable)?
            .unwrap_or_default();
        let blocks = footer.recordBatches().into_iter().flatten().copied().collect();
        Ok((Self { schema, rows: 0, columns, checksums }, blocks))
    }

    fn add_batch(&mut self, message: &[u8], mut body: Unclaimed) -> Result<(), String> {
        let unreadable = "the description of a batch is unreadable";
        let batch = (message.get(MESSAGE_PREFIX_LEN..))
            .and_then(|bytes| ipc::root_as_message(bytes).ok()?.header_as_record_batch())
            .ok_or(unreadable)?;
        if batch.compression().is_some() {
            return Err("it is compressed".into());
        }
        let rows = usize::try_from(batch.length()).map_err(|_| unreadable)?;
        self.rows = self.rows.checked_add(rows).ok_or(unreadable)?;

        let mut nodes = batch.nodes().into_iter().flatten();
        let mut buffers = batch.buffers().into_iter().flatten();
        let body_start = body.start;
        for (field, column) in self.schema.fields().iter().zip(&mut self.columns) {
            let fault = |what| format!("`{}` {what}", field.name());
            let wrong_size = || fault("does not have the size that it claims");
            let count = rows.checked_mul(column.list_len.unwrap_or(1)).ok_or_else(wrong_size)?;
            // A list and its values each have a node and a validity buffer, unused without nulls.
            for expected in column.list_len.map(|_| rows).into_iter().chain([count]) {
                let (node, _validity) = nodes.next().zip(buffers.next()).ok_or(unreadable)?;
                if usize::try_from(node.length()) != Ok(expected) {
                    return Err(wrong_size());
                }
                if node.null_count() != 0 {
                    return Err(fault("has nulls"));
                }
            }
            let buffer = buffers.next().ok_or(unreadable)?;
            if count > 0 {
                let values = (body.claim(body_start, buffer.offset(), buffer.length()))
                    .filter(|values| {
                        values.len().saturating_mul(8) / column.kind.bits() >= count as u64
                    })
                    .ok_or_else(wrong_size)?;
                column.spans.push(Span { offset: values.start, count });
            }
        }
        Ok(())
    }
}

impl ColumnIndex {
    fn new(field: &Field) -> Result<Self, String> {
        let unsupported = || format!("`{}` has the type {}", field.name(), field.data_type());
        let (element, list_len) = match field.data_type() {
            DataType::FixedSizeList(item, len) => {
                (item.data_type(), Some(usize::try_from(*len).map_err(|_| unsupported())?))
            }
            plain => (plain, None),
        };
        let kind = match element {
            DataType::Float64 => Kind::F64,
            DataType::Int64 => Kind::I64,
            DataType::Boolean => Kind::Bool,
            DataType::UInt8 => Kind::U8,
            DataType::UInt32 => Kind::U32,
            _ => return Err(unsupported()),
        };
        Ok(Self { kind, list_len, spans: Vec::new() })
    }

    pub fn values_per_row(&self) -> usize {
        self.list_len.unwrap_or(1)
    }
}

impl Kind {
    fn bits(self) -> u64 {
        match self {
            Self::F64 | Self::I64 => 64,
            Self::U32 => 32,
            Self::U8 => 8,
            Self::Bool => 1,
        }
    }
}

/// A range of the file's bytes, handed out from the front so that no byte is used twice.
struct Unclaimed {
    start: u64,
    end: u64,
}

impl Unclaimed {
    fn len(&self) -> u64 {
        self.end - self.start
    }

    /// Takes `len` bytes at `base + offset`, if they are still to be had.
    fn claim(&mut self, base: u64, offset: i64, len: i64) -> Option<Self> {
        let start = base.checked_add(offset.try_into().ok()?)?;
        let end = start.checked_add(len.try_into().ok()?)?;
        if start < self.start || end > self.end {
            return None;
        }
        self.start = end;
        Some(Self { start, end })
    }
}

pub(super) fn read_at(file: &mut File, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}
