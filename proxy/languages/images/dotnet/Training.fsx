open System

let rec gcd a b = if b = 0 then a else gcd b (a % b)

let values = Console.ReadLine().Split(' ') |> Array.map int
let mutable total = 0
for index, value in Seq.indexed values do
    match List.filter (fun other -> other < value) (List.ofArray values) with
    | [] -> total <- total + index
    | first :: _ -> printfn "%d %s" (gcd first value) (string total)
