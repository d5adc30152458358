//! The cases of `rules.txt`, which the oracle suite shares.

#[derive(Debug, PartialEq)]
pub enum Verdict<Message> {
    Valid,
    Invalid(Message),
    DropsDebugInfo(Message),
}

pub struct Case {
    pub version: u8,
    pub verdict: Verdict<&'static str>,
    pub text: String,
}

pub fn all() -> Vec<Case> {
    let parse = |line: &'static str| {
        let (version, rest) = line.split_once(' ')?;
        let (verdict, text) = match rest.split_at(1) {
            ("\"", rest) => rest.split_once("\": ").map(|(message, text)| (Verdict::Invalid(message), text))?,
            ("(", rest) => rest.split_once("): ").map(|(message, text)| (Verdict::DropsDebugInfo(message), text))?,
            _ => (Verdict::Valid, rest.strip_prefix("valid: ")?),
        };
        Some(Case { version: version.parse().ok()?, verdict, text: text.replace("DEBUG", include_str!("debug.ll")) })
    };
    let lines = include_str!("rules.txt").lines().filter(|line| line.starts_with(char::is_numeric));
    lines.map(|line| parse(line).unwrap_or_else(|| panic!("malformed case: {line}"))).collect()
}
