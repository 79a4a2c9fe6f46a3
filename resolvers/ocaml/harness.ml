(* Reads a case's arguments, and writes what the student's function returns. *)

module List_node = struct
  type list_node = { mutable val_ : int; mutable next : list_node option }
end

module Tree_node = struct
  type tree_node = { mutable val_ : int; mutable left : tree_node option; mutable right : tree_node option }
end

type 'a codec = { read : unit -> 'a; write : 'a -> unit }

(* What was returned has no JSON. *)
exception Mistake of string

let () = Gc.set { (Gc.get ()) with stack_limit = int_of_string (Sys.getenv "STACK_KB") * 1024 / (Sys.word_size / 8) }
let input = In_channel.input_all stdin
let position = ref 0

let word () =
  let start = !position in
  position := String.index_from input start '\n' + 1;
  String.sub input start (!position - start - 1)

let output = Buffer.create 4096
let put = Buffer.add_string output
let scalar parse show = { read = (fun () -> parse (word ())); write = (fun value -> put (show value)) }

let show_float value =
  if Float.is_finite value then Printf.sprintf "%.17g" value
  else if Float.is_nan value then "NaN"
  else if value > 0. then "Infinity"
  else "-Infinity"

let from_hex word =
  String.init (String.length word / 2) (fun i -> Char.chr (int_of_string ("0x" ^ String.sub word ((2 * i) + 1) 2)))

let write_string text =
  put "\"";
  String.iter
    (function
      | ('"' | '\\' | '\000' .. '\031') as char -> Printf.bprintf output "\\u%04x" (Char.code char)
      | char -> Buffer.add_char output char)
    text;
  put "\""

let write_all opening closing write items =
  put opening;
  Seq.iteri (fun i item -> if i > 0 then put ","; write item) items;
  put closing

let int = scalar int_of_string string_of_int
let long = scalar Int64.of_string Int64.to_string
let float = scalar float_of_string show_float
let bool = scalar (String.equal "1") string_of_bool
let string = { read = (fun () -> from_hex (word ())); write = write_string }
let char = { read = (fun () -> (string.read ()).[0]); write = (fun each -> write_string (String.make 1 each)) }
let entry = scalar int_of_string_opt (Option.fold ~none:"null" ~some:string_of_int)

let array item =
  let read () = Array.init (int.read ()) (fun _ -> item.read ()) in
  { read; write = (fun items -> write_all "[" "]" item.write (Array.to_seq items)) }

let map item =
  let read () =
    let table = Hashtbl.create 16 in
    for _ = 1 to int.read () do
      let key = string.read () in
      Hashtbl.add table key (item.read ())
    done;
    table
  in
  (* Hashtbl.add keeps a key's earlier values, hidden. *)
  let write table =
    Hashtbl.to_seq_keys table |> List.of_seq |> List.sort_uniq compare |> List.to_seq
    |> write_all "{" "}" (fun key -> write_string key; put ":"; item.write (Hashtbl.find table key))
  in
  { read; write }

(* Brent's method, along each path: a cycle comes back to the marked node before the next is marked.
   A node with two parents is no cycle. *)
let check_cycles name children root =
  let rec visit = function
    | [] -> ()
    | (None, _, _) :: pending -> visit pending
    | ((Some node as here), depth, marked) :: pending ->
        if Option.equal ( == ) here marked then raise (Mistake name);
        let marked = if depth land (depth - 1) = 0 then here else marked in
        visit (List.fold_left (fun pending child -> (child, depth + 1, marked) :: pending) pending (children node))
  in
  visit [ (root, 1, None) ]

let linked make parts =
  let read () = Array.fold_right (fun value next -> Some (make value next)) ((array int).read ()) None in
  let write head =
    check_cycles "list_cycle" (fun node -> [ snd (parts node) ]) head;
    write_all "[" "]" int.write (Seq.unfold (Option.map parts) head)
  in
  { read; write }

let branched make parts =
  (* From the last entry back: the children of the nth node are entries 2n - 1 and 2n. *)
  let read () =
    let entries = (array entry).read () in
    let nodes = Array.make ((2 * Array.length entries) + 1) None in
    let nth = ref (Array.fold_left (fun count entry -> count + Bool.to_int (entry <> None)) 0 entries) in
    for i = Array.length entries - 1 downto 0 do
      entries.(i) |> Option.iter (fun value ->
          nodes.(i) <- Some (make value nodes.((2 * !nth) - 1) nodes.(2 * !nth));
          decr nth)
    done;
    nodes.(0)
  in
  let write root =
    check_cycles "tree_cycle" (fun node -> match parts node with _, left, right -> [ left; right ]) root;
    let queue = Queue.create () in
    let rec trimmed = function None :: rest -> trimmed rest | entries -> entries in
    let rec visit entries =
      match Queue.take_opt queue with
      | None -> List.rev (trimmed entries)
      | Some None -> visit (None :: entries)
      | Some (Some node) ->
          let value, left, right = parts node in
          Queue.add left queue;
          Queue.add right queue;
          visit (Some value :: entries)
    in
    Queue.add root queue;
    write_all "[" "]" entry.write (List.to_seq (visit []))
  in
  { read; write }

let line write =
  put "{";
  let start = Buffer.length output in
  (try write ()
   with Mistake name ->
     Buffer.truncate output start;
     Printf.bprintf output {|"mistake":"%s"|} name);
  put "}\n"

let add codec value = line (fun () -> put {|"result":|}; codec.write value)
let add_void () = line ignore

let each_case run =
  for _ = 1 to int.read () do run () done;
  Out_channel.with_open_bin "result.json" (fun file -> Buffer.output_buffer file output)
