//! The C interface. `include/pointee.h` is generated from this file by its test, when `BLESS=1` is set.

#![allow(unsafe_code, reason = "C passes raw pointers and looks symbols up by name")]

use std::ffi::{CStr, CString, c_char, c_void};

use pointee::types::{self, Filter, Hints};
use pointee::{Error, Format, Module, Program, Reader, Target};

/// How a job ended.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum PointeeStatus {
    Done = 0,
    /// The input is not valid IR.
    BadInput = 1,
    /// A version or consumer that the job does not take.
    BadArgument = 2,
    /// A fault of pointee's own.
    Bug = 3,
    /// The target cannot express the module.
    Refused = 4,
}

/// The output of a job, or why there is none.
pub struct PointeeResult {
    status: PointeeStatus,
    /// With a zero byte after the output.
    data: Vec<u8>,
    message: CString,
}

/// Retypes text or bitcode.
///
/// `llvm` is a version from 7 to 14, or 0 for 14 or the consumer's own. `consumer` is "nvvm", "spir" or null.
/// The output is bitcode if `bitcode` is set, else text.
///
/// # Safety
///
/// `input` points to `size` bytes. `consumer` is null or ends with a zero byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pointee_retype(
    input: *const c_void,
    size: usize,
    llvm: u8,
    consumer: *const c_char,
    bitcode: bool,
) -> Box<PointeeResult> {
    let input = unsafe { bytes(input, size) };
    let consumer = (!consumer.is_null()).then(|| unsafe { CStr::from_ptr(consumer) }.to_string_lossy());
    run(|output| {
        let target = Target::new((llvm != 0).then_some(llvm), consumer.as_deref())?;
        let module = Module::read(input)?.retype(target)?;
        module.write(if bitcode { Format::Bitcode } else { Format::Text }, output)?;
        Ok(module)
    })
}

/// Recovers the types of text or bitcode, as the JSON that `pointee types --json` writes.
///
/// # Safety
///
/// `input` points to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pointee_types_json(input: *const c_void, size: usize) -> Box<PointeeResult> {
    let input = unsafe { bytes(input, size) };
    run(|output| {
        let module = Module::read(input)?;
        let written = types::write_json(&[module.analyse()], &Filter::default(), output);
        written.map_err(|source| Error::Write { path: None, source })?;
        Ok(module)
    })
}

/// Text, bitcode, or an object file or archive that holds bitcode.
#[repr(C)]
pub struct PointeeInput {
    pub data: *const c_void,
    pub size: usize,
}

/// Links some inputs into one module, for `pointee_retype` or `pointee_types_json` to take.
///
/// A member of an archive comes in if it defines a symbol that is needed, or with `whole_archive` in any case.
///
/// # Safety
///
/// `inputs` points to `count` inputs, and each one's `data` to its `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pointee_link(
    inputs: *const PointeeInput,
    count: usize,
    whole_archive: bool,
    bitcode: bool,
) -> Box<PointeeResult> {
    let inputs = unsafe { all_bytes(inputs, count) };
    run(|output| {
        let program = read(&inputs)?;
        let module = if whole_archive { program.link_all() } else { program.link() }?;
        module.write(if bitcode { Format::Bitcode } else { Format::Text }, output)?;
        Ok(module)
    })
}

/// Retypes each input with the types of the whole program, so that they agree on every struct and signature.
///
/// Each input holds one module, and gets one of the `count` entries of `results`. One that is bad stops no other. The
/// remaining arguments are those of `pointee_retype`.
///
/// # Safety
///
/// As for `pointee_link` and `pointee_retype`. `results` has room for `count` pointers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pointee_retype_units(
    inputs: *const PointeeInput,
    count: usize,
    llvm: u8,
    consumer: *const c_char,
    bitcode: bool,
    results: *mut Box<PointeeResult>,
) {
    let inputs = unsafe { all_bytes(inputs, count) };
    let consumer = (!consumer.is_null()).then(|| unsafe { CStr::from_ptr(consumer) }.to_string_lossy());
    let (mut units, mut faults) = (Vec::new(), Vec::new());
    for input in inputs {
        faults.push(pointee::catching_bugs(|| Module::read(input)).map(|unit| units.push(unit)).err());
    }
    let mut typed = pointee::catching_bugs(|| {
        let target = Target::new((llvm != 0).then_some(llvm), consumer.as_deref())?;
        Ok(Program::new(units).retype(target, &Hints::default())?.into_iter())
    });
    for (index, fault) in faults.into_iter().enumerate() {
        let result = match (fault, &mut typed) {
            (Some(error), _) => failure(&error),
            (None, Err(error)) => failure(error),
            (None, Ok(units)) => run(|output| {
                let module = units.next().expect("each unit has a result")?;
                module.write(if bitcode { Format::Bitcode } else { Format::Text }, output)?;
                Ok(module)
            }),
        };
        unsafe { results.add(index).write(result) };
    }
}

/// How the job ended.
#[unsafe(no_mangle)]
pub extern "C" fn pointee_status(result: &PointeeResult) -> PointeeStatus {
    result.status
}

/// The output, which is empty unless the job is done. A zero byte follows it. It lives as long as the result.
#[unsafe(no_mangle)]
pub extern "C" fn pointee_data(result: &PointeeResult) -> *const c_char {
    result.data.as_ptr().cast()
}

/// The size of the output, without the zero byte.
#[unsafe(no_mangle)]
pub extern "C" fn pointee_size(result: &PointeeResult) -> usize {
    result.data.len() - 1
}

/// The error, or for a job that is done its warnings and notes, a line each. It lives as long as the result.
#[unsafe(no_mangle)]
pub extern "C" fn pointee_message(result: &PointeeResult) -> *const c_char {
    result.message.as_ptr()
}

/// Frees a result, or does nothing with null.
#[unsafe(no_mangle)]
pub extern "C" fn pointee_free(result: Option<Box<PointeeResult>>) {
    drop(result);
}

/// # Safety
///
/// `start` points to `size` bytes that outlive the call from C.
unsafe fn bytes<'a>(start: *const c_void, size: usize) -> &'a [u8] {
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start.cast(), size) } }
}

/// # Safety
///
/// `inputs` points to `count` inputs, and each is fit for [`bytes`].
unsafe fn all_bytes<'a>(inputs: *const PointeeInput, count: usize) -> Vec<&'a [u8]> {
    (0..count).map(|index| unsafe { bytes((*inputs.add(index)).data, (*inputs.add(index)).size) }).collect()
}

fn read(inputs: &[&[u8]]) -> pointee::Result<Program> {
    let modules = inputs.iter().map(|input| Reader::default().read_all(input)).collect::<pointee::Result<Vec<_>>>()?;
    Ok(Program::new(modules.into_iter().flatten()))
}

fn run(job: impl FnOnce(&mut Vec<u8>) -> pointee::Result<Module>) -> Box<PointeeResult> {
    let mut data = Vec::new();
    // A panic must not end the caller's process.
    match pointee::catching_bugs(|| job(&mut data)) {
        Ok(module) => {
            result(PointeeStatus::Done, data, &[&module.log().warnings[..], &module.log().notes].concat().join("\n"))
        }
        Err(error) => failure(&error),
    }
}

fn failure(error: &Error) -> Box<PointeeResult> {
    result(status_of(error), Vec::new(), &error.to_string())
}

fn result(status: PointeeStatus, mut data: Vec<u8>, message: &str) -> Box<PointeeResult> {
    data.push(0);
    let message = CString::new(message.replace('\0', "\\00")).expect("no zero byte is left");
    Box::new(PointeeResult { status, data, message })
}

fn status_of(error: &Error) -> PointeeStatus {
    match error {
        Error::Argument(_) => PointeeStatus::BadArgument,
        _ if error.is_bug() => PointeeStatus::Bug,
        Error::Refused(_) => PointeeStatus::Refused,
        _ => PointeeStatus::BadInput,
    }
}
