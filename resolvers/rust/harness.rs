//! Reads a case's arguments, calls the student's function, and writes what it returns.

// The function and its parameters keep the problem's names, and a starter uses none of them.
#![allow(non_snake_case, unused)]

use std::collections::HashMap;
use std::io::{self, Write};
use std::str::{FromStr, Lines};
use std::{fs, process};

/// What is in scope in a source, unless it has its own item of the same name.
mod given {
    pub use std::cell::RefCell;
    pub use std::cmp::{self, max, min, Ordering, Reverse};
    pub use std::collections::*;
    pub use std::rc::Rc;
    pub use std::{iter, mem};

    pub struct Solution;

    #[derive(PartialEq, Eq, Clone, Debug)]
    pub struct ListNode {
        pub val: i32,
        pub next: Option<Box<ListNode>>,
    }

    impl ListNode {
        pub fn new(val: i32) -> Self {
            ListNode { val, next: None }
        }
    }

    #[derive(PartialEq, Eq, Debug)]
    pub struct TreeNode {
        pub val: i32,
        pub left: Option<Rc<RefCell<TreeNode>>>,
        pub right: Option<Rc<RefCell<TreeNode>>>,
    }

    impl TreeNode {
        pub fn new(val: i32) -> Self {
            TreeNode { val, left: None, right: None }
        }
    }
}

/// solution.rs.j2 puts one in each function that may be recursive.
struct Frame;

impl Drop for Frame {
    #[inline(always)]
    fn drop(&mut self) {
        std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
    }
}

trait Value {
    fn read(words: &mut Lines) -> Self
    where
        Self: Sized;
    fn write(&self, json: &mut String);
}

fn parse<T: FromStr>(words: &mut Lines) -> Option<T> {
    words.next()?.parse().ok()
}

macro_rules! scalar {
    ($type:ty, $read:expr, $write:expr) => {
        impl Value for $type {
            #[inline]
            fn read(words: &mut Lines) -> Self {
                $read(words).unwrap()
            }

            #[inline]
            fn write(&self, json: &mut String) {
                json.push_str(&$write(self));
            }
        }
    };
}

scalar!(i32, parse, i32::to_string);
scalar!(i64, parse, i64::to_string);
scalar!(f64, parse, |number| format!("{number:?}").replace("inf", "Infinity"));
scalar!(bool, |words| parse(words).map(|bit: i32| bit == 1), bool::to_string);
// An entry of a tree.
scalar!(Option<i32>, |words| Some(parse(words)), |entry: &Self| entry.map_or("null".into(), |val| val.to_string()));

impl Value for String {
    fn read(words: &mut Lines) -> Self {
        let hex = words.next().unwrap();
        let bytes = (1..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
        String::from_utf8(bytes.collect()).unwrap()
    }

    fn write(&self, json: &mut String) {
        json.push('"');
        for each in self.chars() {
            match each {
                '\0'..='\x1f' | '"' | '\\' => json.push_str(&format!("\\u{:04x}", each as u32)),
                _ => json.push(each),
            }
        }
        json.push('"');
    }
}

impl Value for char {
    fn read(words: &mut Lines) -> Self {
        String::read(words).remove(0)
    }

    fn write(&self, json: &mut String) {
        self.to_string().write(json);
    }
}

impl<T: Value> Value for Vec<T> {
    fn read(words: &mut Lines) -> Self {
        (0..i32::read(words)).map(|_| T::read(words)).collect()
    }

    fn write(&self, json: &mut String) {
        json.push('[');
        for (index, item) in self.iter().enumerate() {
            json.push_str(if index > 0 { "," } else { "" });
            item.write(json);
        }
        json.push(']');
    }
}

impl<T: Value> Value for HashMap<String, T> {
    fn read(words: &mut Lines) -> Self {
        (0..i32::read(words)).map(|_| (String::read(words), T::read(words))).collect()
    }

    fn write(&self, json: &mut String) {
        json.push('{');
        for (index, (key, value)) in self.iter().enumerate() {
            json.push_str(if index > 0 { "," } else { "" });
            key.write(json);
            json.push(':');
            value.write(json);
        }
        json.push('}');
    }
}

/// Expanded in the student's module, where ListNode and TreeNode may be the student's own.
macro_rules! nodes {
    (ListNode) => {
        impl crate::Value for Option<Box<ListNode>> {
            fn read(words: &mut std::str::Lines) -> Self {
                let entries: Vec<i32> = crate::Value::read(words);
                entries.into_iter().rfold(None, |next, val| Some(Box::new(ListNode { val, next })))
            }

            fn write(&self, json: &mut String) {
                let nodes = std::iter::successors(self.as_deref(), |node| node.next.as_deref());
                crate::Value::write(&nodes.map(|node| node.val).collect::<Vec<i32>>(), json);
            }
        }
    };
    (TreeNode) => {
        impl crate::Value for Option<Rc<RefCell<TreeNode>>> {
            fn read(words: &mut std::str::Lines) -> Self {
                let entries: Vec<Option<i32>> = crate::Value::read(words);
                let node = |val| Rc::new(RefCell::new(TreeNode { val, left: None, right: None }));
                let nodes: Vec<Self> = entries.into_iter().map(|entry| entry.map(node)).collect();
                let mut children = nodes.iter().skip(1).cloned();
                for parent in nodes.iter().flatten() {
                    let mut parent = RefCell::borrow_mut(parent);
                    parent.left = children.next().flatten();
                    parent.right = children.next().flatten();
                }
                nodes.into_iter().next().flatten()
            }

            fn write(&self, json: &mut String) {
                // Brent's method on each path from the root: a cycle comes back to a marked node before the next is marked.
                let mut pending = vec![(self.clone(), 1usize, std::ptr::null())];
                while let Some((node, depth, marked)) = pending.pop() {
                    let Some(node) = node else { continue };
                    if Rc::as_ptr(&node) == marked {
                        json.truncate(json.rfind('\n').map_or(0, |end| end + 1));
                        json.push_str("{\"mistake\":\"tree_cycle\"}\n");
                        crate::leave(json);
                    }
                    let marked = if depth.is_power_of_two() { Rc::as_ptr(&node) } else { marked };
                    let node = RefCell::borrow(&node);
                    pending.extend([(node.left.clone(), depth + 1, marked), (node.right.clone(), depth + 1, marked)]);
                }
                let (mut nodes, mut entries) = (vec![self.clone()], Vec::<Option<i32>>::new());
                while let Some(node) = nodes.get(entries.len()).cloned() {
                    entries.push(node.map(|node| {
                        let node = RefCell::borrow(&node);
                        nodes.extend([node.left.clone(), node.right.clone()]);
                        node.val
                    }));
                }
                while entries.last() == Some(&None) {
                    entries.pop();
                }
                crate::Value::write(&entries, json);
            }
        }
    };
}

mod solution;

/// A parameter may take its value or borrow it.
trait Parameter<T> {
    fn of(value: T) -> Self;
}

macro_rules! parameter {
    ($([$($generic:ident)?] $owned:ty => $taken:ty, $convert:expr;)*) => {$(
        impl<$($generic)?> Parameter<$owned> for $taken {
            fn of(value: $owned) -> Self {
                $convert(value)
            }
        }
    )*};
}

parameter! {
    [T] T => T, std::convert::identity;
    [T] T => &T, |value| Box::leak(Box::new(value));
    [T] T => &mut T, |value| Box::leak(Box::new(value));
    [T] Vec<T> => &[T], Vec::leak;
    [T] Vec<T> => &mut [T], Vec::leak;
    [] String => &str, String::leak;
}

fn argument<T: Value, P: Parameter<T>>(words: &mut Lines) -> P {
    P::of(T::read(words))
}

/// The result is not dropped, since a list drops by recursion.
fn add<T: Value>(json: &mut String, result: T) {
    json.push_str("{\"result\":");
    std::mem::ManuallyDrop::new(result).write(json);
    json.push_str("}\n");
}

fn leave(json: &str) -> ! {
    io::stdout().flush().unwrap();
    fs::write("result.json", json).unwrap();
    process::exit(0)
}

fn main() {
    let (input, mut json) = (io::read_to_string(io::stdin()).unwrap(), String::new());
    let mut words = input.lines();
    for _ in 0..i32::read(&mut words) {
        solution::judgeport_call(&mut words, &mut json);
    }
    leave(&json)
}
