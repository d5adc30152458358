//! The text of inline assembly, with its references to operands picked out.

use bstr::{BString, ByteSlice};

pub(super) enum Piece {
    Text(BString),
    /// `$0` or `${0:k}`
    Operand {
        index: usize,
        modifier: Option<u8>,
    },
}

impl Piece {
    pub fn text(text: impl Into<BString>) -> Self {
        Self::Text(text.into())
    }
}

pub(super) fn parse(mut text: &[u8]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some(dollar) = text.find_byte(b'$') {
        let (piece, end) = match reference(&text[dollar + 1..]) {
            Some((piece, length)) => {
                pieces.push(Piece::text(&text[..dollar]));
                (piece, dollar + 1 + length)
            }
            // An escape such as `$$` or `${:uid}`.
            None => (Piece::text(&text[..text.len().min(dollar + 2)]), text.len().min(dollar + 2)),
        };
        pieces.push(piece);
        text = &text[end..];
    }
    pieces.push(Piece::text(text));
    pieces
}

/// The reference that follows a dollar sign, and its length.
fn reference(text: &[u8]) -> Option<(Piece, usize)> {
    let braced = text.starts_with(b"{");
    let digits = &text[usize::from(braced)..];
    let (digits, rest) = digits.split_at(digits.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let index = digits.to_str().ok()?.parse().ok()?;
    let (modifier, extra) = match (braced, rest) {
        (false, _) => (None, 0),
        (true, [b'}', ..]) => (None, 2),
        (true, &[b':', modifier, b'}', ..]) => (Some(modifier), 4),
        _ => return None,
    };
    Some((Piece::Operand { index, modifier }, digits.len() + extra))
}

pub(super) fn print(pieces: &[Piece]) -> BString {
    let mut text = BString::default();
    for (position, piece) in pieces.iter().enumerate() {
        let digit_follows =
            matches!(pieces.get(position + 1), Some(Piece::Text(next)) if next.first().is_some_and(u8::is_ascii_digit));
        match piece {
            // Old Intel syntax has no braces.
            Piece::Operand { index, modifier: None } if !digit_follows => text.extend(format!("${index}").bytes()),
            Piece::Text(bytes) => text.extend_from_slice(bytes),
            Piece::Operand { index, modifier: None } => text.extend(format!("${{{index}}}").bytes()),
            Piece::Operand { index, modifier: Some(modifier) } => {
                text.extend(format!("${{{index}:{}}}", char::from(*modifier)).bytes());
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_operands_from_escapes() {
        let pieces = parse(b"mov $$1, ${12:k}; L${:uid}: add $0,$1$");
        let indices = pieces.iter().filter_map(|piece| match piece {
            Piece::Operand { index, .. } => Some(*index),
            Piece::Text(_) => None,
        });
        assert_eq!(indices.collect::<Vec<_>>(), [12, 0, 1]);
        assert_eq!(print(&pieces), "mov $$1, ${12:k}; L${:uid}: add $0,$1$");
    }
}
