//! A report as text: findings in the style of a compiler's warnings, then the facts.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use super::{Address, Capture, Difference, Finding, Kind, Place, Report};

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        section(f, "Findings", &self.findings)?;
        section(f, "\nCaptures", &self.captures)?;
        section(f, "\nKnown address bits", &self.addresses)?;
        section(f, "\nPointer differences", &self.differences)
    }
}

fn section(f: &mut Formatter<'_>, title: &str, lines: &[impl Display]) -> fmt::Result {
    writeln!(f, "{title}: {}", lines.len())?;
    lines.iter().try_for_each(|line| writeln!(f, "{line}"))
}

/// `a.c:3:9: @f: %p`. A file's name is the only text that the printer has not escaped.
impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(line) = &self.line {
            write!(f, "{}: ", line.to_string().replace(char::is_control, "\u{fffd}"))?;
        }
        write!(f, "{}: {}", self.function, self.value)
    }
}

/// The name that it has in JSON.
impl Display for Kind {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} [{}]", self.place, self.message, self.kind)?;
        for origin in &self.origins {
            write!(f, "\n    from {origin}")?;
        }
        if self.objects.iter().any(|object| object != "?") {
            write!(f, "\n    into {}", self.objects.join(", "))?;
        }
        Ok(())
    }
}

/// As LLVM spells the attribute.
impl Display for Capture {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let returned = (self.returned != self.captured).then(|| format!("ret: {}", self.returned.join(", ")));
        let parts: Vec<_> = self.captured.iter().copied().chain(returned.as_deref()).collect();
        write!(f, "{} captures({})", self.place, if parts.is_empty() { "none".into() } else { parts.join(", ") })
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} takes {}, whose address ends in {}", self.place, self.pointer, self.bits)
    }
}

impl Display for Difference {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} is {} - {}", self.place, self.left, self.right)?;
        match self.same_base {
            Some(true) => f.write_str(", in one object")?,
            Some(false) => f.write_str(", in different objects")?,
            None => {}
        }
        self.bytes.map_or(Ok(()), |bytes| write!(f, ", and always {bytes}"))
    }
}
