module solution

go 1.24
