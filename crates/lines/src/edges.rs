//! Cuts a line into fields.

use super::lines::Line;

const BLOCK: usize = 64;
/// More than any layout has.
const MOST_FIELDS: usize = 31;
/// Splitting stops at the end of the block in which the last field starts.
const MOST_EDGES: usize = 2 * MOST_FIELDS + 2 + BLOCK;
/// The fields that are numbers in every layout.
const LEADING_NUMBERS: usize = 11;

/// Where the fields of a line start and end, in turn. An absent field is empty.
#[derive(Debug)]
pub(super) struct Edges {
    at: [u32; MOST_EDGES + 8],
    pub(super) fields: usize,
}

/// A bit for each byte of `block` that is neither a space nor a control character.
#[inline]
fn visible_bytes(block: &[u8; BLOCK]) -> u64 {
    // The comparison is vectorised, and a product gathers eight of its results in one byte.
    let mut flags = [0; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(byte > b' ');
    }
    let mut mask = 0;
    for (index, word) in flags.as_chunks::<8>().0.iter().enumerate() {
        let bits = u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        mask |= bits << (8 * index);
    }
    mask
}

/// For each value of a byte: which of its bits are set, and how many.
struct SetBits {
    places: [[u32; 8]; 256],
    counts: [u8; 256],
}

static SET_BITS: SetBits = {
    let (mut places, mut counts) = ([[0; 8]; 256], [0; 256]);
    let mut byte = 0;
    while byte < 256 {
        let mut bits: usize = byte;
        while bits != 0 {
            places[byte][counts[byte] as usize] = bits.trailing_zeros();
            counts[byte] += 1;
            bits &= bits - 1;
        }
        byte += 1;
    }
    SetBits { places, counts }
};

impl Edges {
    pub(super) fn new() -> Self {
        Self {
            at: [0; _],
            fields: 0,
        }
    }

    /// Splits at runs of white space, until the start of field `wanted + 1` is known.
    #[inline]
    pub(super) fn split(&mut self, line: Line<'_>, wanted: usize) {
        let (mut count, mut carry) = (0, 0);
        let blocks = &line.padded.as_chunks::<BLOCK>().0[..=line.len / BLOCK];
        for (index, block) in blocks.iter().enumerate() {
            let base = index * BLOCK;
            let mut mask = visible_bytes(block);
            if line.len - base < BLOCK {
                mask &= (1 << (line.len - base)) - 1;
            }
            let edges = mask ^ (mask << 1 | carry);
            carry = mask >> 63;
            // All eight places of a byte are written, and the next byte's overwrite the unused.
            for (byte, offset) in edges
                .to_le_bytes()
                .into_iter()
                .zip([0, 8, 16, 24, 32, 40, 48, 56])
            {
                let places =
                    SET_BITS.places[usize::from(byte)].map(|place| base as u32 + offset + place);
                self.at[count % MOST_EDGES..][..8].copy_from_slice(&places);
                count += usize::from(SET_BITS.counts[usize::from(byte)]);
            }
            if count > 2 * wanted {
                break;
            }
        }
        self.fields = count.div_ceil(2).min(wanted + 1);
        if self.fields < wanted {
            self.at[count..2 * wanted].fill(0);
        }
    }

    /// Splits at tabs instead, if the line is a row of tab-separated cells. Only then can a
    /// field be empty or hold a space. Tabs that merely align the columns leave the split as it is.
    pub(super) fn split_at_tabs(&mut self, line: Line<'_>, wanted: usize) {
        let text = line.bytes();
        let is_visible = |byte: &u8| *byte > b' ';
        let mut cells = Self::new();
        let (mut start, mut count, mut first_empty) = (0, 0, usize::MAX);
        for cell in text.split(|&byte| byte == b'\t') {
            let from = start + cell.iter().position(is_visible).unwrap_or(0);
            let to = start + cell.iter().rposition(is_visible).map_or(0, |at| at + 1);
            if count < LEADING_NUMBERS && !text[from..to].iter().all(is_visible) {
                return;
            }
            if count <= wanted {
                cells.at[2 * count..][..2].copy_from_slice(&[from as u32, to as u32]);
            }
            if from == to {
                first_empty = first_empty.min(count);
            } else {
                cells.fields = count + 1;
            }
            start += cell.len() + 1;
            count += 1;
        }
        let has_gaps = first_empty < cells.fields.min(wanted);
        if has_gaps && (first_empty == 0 || cells.fields > wanted || count + 1 < wanted) {
            return;
        }
        // Blank cells at the end are unknown values; the line is not short.
        cells.fields = cells.fields.max(count.min(wanted)).min(wanted + 1);
        *self = cells;
    }

    #[inline]
    pub(super) fn span(&self, index: usize) -> (usize, usize) {
        (self.at[2 * index] as usize, self.at[2 * index + 1] as usize)
    }
}
