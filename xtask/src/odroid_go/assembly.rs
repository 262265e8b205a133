//! Makes the compiler's text into assembly that LLVM and the linker take.

/// What the label of each `call4` starts with.
pub const CALL4_LABEL: &str = "call4_";

/// The assembly that the crates have outside their functions, from the program's IR, no longer hidden.
pub fn hand_written(ir: &str) -> String {
    // What the compiler calls where code cannot be reached.
    let mut text =
        String::from(".section .text.abort,\"ax\"\n.p2align 2\n.global abort\nabort: ill\n.text\n");
    let lines = ir
        .lines()
        .filter_map(|line| line.strip_prefix("module asm \"")?.strip_suffix('"'));
    let (mut conditions, mut in_macro) = (Vec::new(), false);
    for (number, line) in lines.enumerate() {
        let line = line
            .replace("\\22", "\"")
            .replace("\\09", "\t")
            .replace("\\\\", "\\");
        let line = line.trim();
        in_macro = line.starts_with(".macro") || in_macro && line != ".endm";
        let is_hiding = match line {
            ".endif" => conditions.pop() == Some(true),
            _ if line.starts_with(".if") => *conditions.push_mut(line == ".if 0"),
            _ => false,
        };
        if let Some(target) = line.strip_prefix("call4") {
            // The linker knows no `call4`, which differs from `call0` in one bit.
            let instance = if in_macro { "_\\@" } else { "" };
            text += &format!("{CALL4_LABEL}{number}{instance}: call0{target}\n");
        } else if line.starts_with("bnei") {
            // The assembler takes no name for this operand.
            text += &(line.replace("EXCCAUSE_LEVEL1_INTERRUPT", "4") + "\n");
        } else if !is_hiding {
            text += &format!("{line}\n");
        }
    }
    text
}

/// The compiled functions, each with its literals as plain words just before it.
///
/// LLVM writes them before it names the function's section, and its `.literal` misplaces them outside `.text`.
/// Their labels become global, with `name` in them, so that the linker works out each load: LLVM's
/// assembler is a word off for some, in silence.
pub fn compiled(assembly: &str, name: &str) -> String {
    let assembly = &assembly.replace(".LCPI", &format!("{name}_literal_"));
    let (mut text, mut literals) = (String::new(), String::new());
    // It begins with what is left of the hidden assembly: empty functions, of which this is the last.
    let functions = assembly
        .split_once(".size\t__pre_init")
        .and_then(|(_, rest)| rest.split_once('\n'));
    for line in functions.map_or(&assembly[..], |(_, rest)| rest).lines() {
        let instruction = line.trim();
        if let Some((label, value)) = instruction
            .strip_prefix(".literal ")
            .and_then(|literal| literal.split_once(','))
        {
            literals += &format!(".p2align 2\n.global {label}\n{label}: .long {value}\n");
        } else if instruction != ".literal_position" {
            if instruction.starts_with(".type") && instruction.ends_with("@function") {
                text += &std::mem::take(&mut literals);
            }
            text += line;
            text.push('\n');
        }
    }
    text
}
