//! A whole module: cut into pieces that are printed in parallel and written in order.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, PoisonError};

use bstr::ByteSlice;
use pointee_ir::{Body, ComdatSelection, Feature, Global, Md, Module, SecondaryMap, Type, Vocabulary};
use rayon::prelude::*;

use super::{Printer, Speller};
use crate::numbering::in_written_order;
use crate::words;

/// About how many lines make a piece: enough to be worth a system call, and few enough to stay in the cache.
const LINES_PER_PIECE: usize = 2000;

enum Piece<'a> {
    /// All that comes before the globals.
    Head,
    Globals(&'a [Global]),
    /// The attribute groups and the named metadata.
    Tables,
    Nodes(&'a [Md]),
    Locations(&'a [Global]),
}

/// Prints a module in its own dialect.
pub fn print(module: &Module, out: &mut (dyn io::Write + Send)) -> io::Result<()> {
    let speller = Speller::new(module);
    let slots = speller.slots();
    let globals = in_written_order(module);
    let lines = |global| module.body(global).map_or(1, Body::inst_bound);
    let locations = |global| slots.locations[global].distinct.len();

    let mut pieces = vec![Piece::Head];
    pieces.extend(runs(&globals, lines).map(Piece::Globals));
    pieces.push(Piece::Tables);
    pieces.extend(slots.nodes.chunks(LINES_PER_PIECE).map(Piece::Nodes));
    pieces.extend(runs(&globals, locations).map(Piece::Locations));

    let print_piece = |piece: &Piece<'_>, buffer: &mut Vec<u8>| Printer::new(&speller, buffer).piece(piece);
    if globals.iter().map(|&global| lines(global)).sum::<usize>() + slots.nodes.len() < 2 * LINES_PER_PIECE {
        let mut buffer = Vec::new();
        pieces.iter().for_each(|piece| print_piece(piece, &mut buffer));
        // An empty file would look like a failed step to whatever reads it next.
        return out.write_all(if buffer.is_empty() { b"; An empty module.\n" } else { &buffer });
    }
    let writer = Mutex::new(OrderedWriter { out, next: 0, early: BTreeMap::new(), spare: Vec::new() });
    pieces.iter().enumerate().par_bridge().try_for_each_init(Vec::new, |buffer, (index, piece)| {
        print_piece(piece, buffer);
        writer.lock().unwrap_or_else(PoisonError::into_inner).submit(index, buffer)
    })
}

/// Cuts globals into runs of about [`LINES_PER_PIECE`] lines.
fn runs(globals: &[Global], lines: impl Fn(Global) -> usize) -> impl Iterator<Item = &[Global]> {
    let mut total = 0;
    globals.split_inclusive(move |&global| {
        total += lines(global);
        total >= LINES_PER_PIECE && std::mem::take(&mut total) > 0
    })
}

/// Writes pieces by their index, whatever the order that they are finished in.
struct OrderedWriter<'a> {
    out: &'a mut (dyn io::Write + Send),
    next: usize,
    early: BTreeMap<usize, Vec<u8>>,
    spare: Vec<Vec<u8>>,
}

impl OrderedWriter<'_> {
    /// Takes a piece's text, and leaves an empty buffer in its place.
    fn submit(&mut self, index: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
        self.early.insert(index, std::mem::take(buffer));
        while let Some(mut text) = self.early.remove(&self.next) {
            self.out.write_all(&text)?;
            self.next += 1;
            text.clear();
            self.spare.push(text);
        }
        *buffer = self.spare.pop().unwrap_or_default();
        Ok(())
    }
}

impl Printer<'_> {
    fn piece(&mut self, piece: &Piece<'_>) {
        match *piece {
            Piece::Head => self.head(),
            Piece::Globals(globals) => {
                for &global in globals {
                    self.put_if(self.module[global].function().is_some(), "\n").global(global, |_, _| ());
                }
            }
            Piece::Tables => self.tables(),
            Piece::Nodes(nodes) => nodes.iter().for_each(|&md| self.node_definition(md)),
            Piece::Locations(functions) => functions.iter().for_each(|&function| self.location_definitions(function)),
        }
    }

    fn head(&mut self) {
        let module = self.module;
        for (prefix, text) in [
            ("source_filename = ", module.source_filename.as_bstr()),
            ("target datalayout = ", module.data_layout().text()),
            ("target triple = ", module.triple.text()),
        ] {
            self.quoted_option(prefix, text).put_if(!text.is_empty(), "\n");
        }

        self.put_if(!module.asm.is_empty(), "\n").module_asm();

        let is_numbered = |&&ty: &&Type| module.types.named(ty).is_some_and(|named| named.name.is_empty());
        let (numbered, named): (Vec<Type>, Vec<Type>) = module.structs.iter().partition(is_numbered);
        self.put_if(!module.structs.is_empty(), "\n");
        for ty in numbered.into_iter().chain(named) {
            self.spell_type(ty).put(" = type ");
            match module.types.struct_body(ty) {
                Some(body) => self.struct_body(body).put("\n"),
                None => self.put("opaque\n"),
            };
        }

        let mut listed = SecondaryMap::new();
        for comdat in module.globals().filter_map(|(_, data)| data.comdat) {
            if !std::mem::replace(&mut listed[comdat], true) {
                let data = &module.comdats[comdat];
                let selection = match data.selection {
                    ComdatSelection::NoDeduplicate if self.version.has(Feature::NoDuplicates) => words::NO_DUPLICATES,
                    selection => selection.keyword(),
                };
                self.put("\n$").name(&data.name).put(" = comdat ").put(selection).put("\n");
            }
        }
        self.put_if(module.globals().any(|(_, data)| data.function().is_none()), "\n");
    }

    fn module_asm(&mut self) {
        let (module, mut start) = (self.module, 0);
        let targets = if self.version.has(Feature::AsmTargets) { &module.asm_targets[..] } else { &[] };
        for line in module.asm.lines_with_terminator() {
            let target = targets[..targets.partition_point(|target| target.start <= start)].last();
            let stated =
                target.into_iter().flat_map(|it| [("target_features: ", &it.features), ("target_cpu: ", &it.cpu)]);
            let mut stated = stated.filter(|(_, text)| !text.is_empty()).peekable();
            self.put("module asm");
            if stated.peek().is_some() {
                self.put("(").list(stated, |p, (label, text)| p.put(label).quoted(text)).put(")");
            }
            self.put(" ").quoted(line.strip_suffix(b"\n").unwrap_or(line)).put("\n");
            start += line.len();
        }
    }

    fn tables(&mut self) {
        let (module, slots) = (self.module, self.speller.slots());
        self.put_if(!slots.groups.is_empty(), "\n");
        for (number, &set) in slots.groups.iter().enumerate() {
            self.put("attributes #").number(number).put(" = { ").attribute_group(set).put("}\n");
        }
        self.put_if(!module.named_metadata.is_empty(), "\n");
        for named in &module.named_metadata {
            self.metadata_name(&named.name).put(" = !{").list(&named.nodes, |p, &md| p.metadata(md)).put("}\n");
        }
        self.put_if(!slots.nodes.is_empty(), "\n");
    }
}
