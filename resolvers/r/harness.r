# Reads a case's arguments, calls the student's function, and writes what it returns.
# A type is its kinds from the outside in, such as c("array", "int").

SCALARS <- c("int", "long", "float", "bool", "string")
input <- file("stdin", "r")

node <- function(...) list2env(list(...), envir = new.env(hash = FALSE, parent = emptyenv()))
ListNode <- function(val = 0, next_ = NULL) node(val = val, next_ = next_)
TreeNode <- function(val = 0, left = NULL, right = NULL) node(val = val, left = left, right = right)

# as.numeric() can be off in the last bit. The text form of a serialized vector is read exactly.
exact_doubles <- function(words) {
  header <- c("A", "2", "262400", "131840", "14", length(words))
  unserialize(charToRaw(paste0(c(header, words), "\n", collapse = "")))
}

from_hex <- function(word) {
  starts <- 2L * seq_len(nchar(word) %/% 2L)
  if (length(starts)) rawToChar(as.raw(strtoi(substring(word, starts, starts + 1L), 16L))) else ""
}

read_vector <- function(kind, count) {
  words <- readLines(input, count)
  switch(kind,
    int = as.numeric(words),
    long = if (all(abs(as.numeric(words)) < 2^53)) as.numeric(words) else words,
    float = exact_doubles(words),
    bool = words == "1",
    string = `Encoding<-`(vapply(words, from_hex, "", USE.NAMES = FALSE), "UTF-8")
  )
}

read_tree <- function(count) {
  words <- readLines(input, count)
  places <- which(words != "null")
  nodes <- lapply(as.numeric(words[places]), TreeNode)
  for (i in seq_along(places)[-1]) {
    assign(if (places[i] %% 2 == 0) "left" else "right", nodes[[i]], envir = nodes[[places[i] %/% 2]])
  }
  if (count) nodes[[1]]
}

read_value <- function(type) {
  if (type[1] %in% SCALARS) return(read_vector(type[1], 1))
  count <- as.integer(readLines(input, 1))
  item <- type[-1]
  switch(type[1],
    array = if (item[1] %in% SCALARS) read_vector(item, count) else lapply(seq_len(count), \(i) read_value(item)),
    map = {
      pairs <- lapply(seq_len(count), \(i) list(read_value("string"), read_value(item)))
      structure(lapply(pairs, `[[`, 2), names = vapply(pairs, `[[`, "", 1))
    },
    ListNode = Reduce(ListNode, read_vector("int", count), NULL, right = TRUE),
    TreeNode = read_tree(count)
  )
}

# What was returned has no JSON. The condition's message is what to write instead.
mistake <- function(name, ...) stop(errorCondition(paste0('{"mistake":"', name, '"', ..., "}"), class = "mistake"))

wrong_type <- function(value) mistake("type", ',"type":', quoted(class(value)[1]))

check_node <- function(node) if (!(is.environment(node) || is.list(node)) || is.null(node[["val"]])) wrong_type(node)

list_entries <- function(node) {
  entries <- list()
  marked <- NULL
  while (!is.null(node)) {
    check_node(node)
    count <- length(entries)
    entries[[count + 1]] <- node$val
    # Brent's method: a cycle comes back to this node before the next is marked.
    if (is.environment(node) && identical(node, marked)) mistake("list_cycle")
    if (bitwAnd(count, count + 1L) == 0) marked <- node
    node <- node$next_
  }
  entries
}

# A node may be shared by two parents, but may not be on the path to itself.
check_tree <- function(root) {
  on_path <- utils::hashtab("address")
  pending <- list(root)
  top <- if (is.null(root)) 0 else 1
  while (top > 0) {
    node <- pending[[top]]
    if (is.null(utils::gethash(on_path, node))) {
      check_node(node)
      utils::sethash(on_path, node, TRUE)
      for (child in list(node$left, node$right)) {
        if (is.null(child)) next
        if (utils::gethash(on_path, child, FALSE)) mistake("tree_cycle")
        pending[top <- top + 1] <- list(child)
      }
    } else {
      utils::sethash(on_path, node, FALSE)
      top <- top - 1
    }
  }
}

# That check is slow, so it runs only if a node comes twice, which is looked for each time that their number doubles.
tree_entries <- function(root) {
  levels <- seen <- list()
  level <- list(root)
  next_look <- 2
  while (length(level)) {
    levels[[length(levels) + 1]] <- lapply(level, \(node) if (!is.null(node)) check_node(node) %||% node$val)
    seen[length(seen) + seq_along(level)] <- level
    if (length(seen) >= next_look) {
      next_look <- 2 * length(seen)
      if (anyDuplicated(Filter(is.environment, seen))) {
        check_tree(root)
        next_look <- Inf
      }
    }
    level <- unlist(lapply(level, \(node) if (!is.null(node)) list(node$left, node$right)), recursive = FALSE)
  }
  entries <- unlist(levels, recursive = FALSE)
  entries[seq_len(max(0, which(lengths(entries) > 0)))]
}

quoted <- function(texts) {
  texts <- gsub('(["\\\\])', "\\\\\\1", enc2utf8(texts), useBytes = TRUE)
  if (any(grepl("[\001-\037]", texts, useBytes = TRUE))) {
    for (code in 1:31) texts <- gsub(intToUtf8(code), sprintf("\\u%04x", code), texts, fixed = TRUE, useBytes = TRUE)
  }
  paste0('"', texts, '"', recycle0 = TRUE)
}

scalars <- function(type, values) {
  is_long <- identical(type, "long")
  if (is.numeric(values)) {
    if (is_long && any(abs(values) >= 2^53, na.rm = TRUE)) {
      message("A long of 2^53 or more may have been rounded. Return it as a string of digits.")
    }
    texts <- sprintf("%.17g", as.double(values))
    texts[is.infinite(values)] <- paste0(texts[is.infinite(values)], "inity")
  } else if (is.logical(values)) {
    texts <- c("false", "true")[values + 1]
  } else {
    texts <- quoted(as.character(values))
    digits <- is_long & grepl("^(0|-?[1-9][0-9]*)$", values)
    texts[digits] <- as.character(values[digits])
  }
  replace(texts, is.na(values) & !is.nan(values), "null")
}

joined <- function(open, texts, close) paste0(open, paste(texts, collapse = ","), close)

# A value of the wrong type must not pass for one of the right type. R has no scalars and c() is NULL,
# so the declared type decides what a vector of one item, or of none, stands for.
json <- function(type, value) {
  kind <- c(type, "")[1]
  item <- type[-1]
  if (kind == "ListNode" || kind == "TreeNode") {
    entries <- if (kind == "ListNode") list_entries(value) else tree_entries(value)
    entries[lengths(entries) == 0] <- NA_real_
    is_vector <- all(lengths(entries) == 1, vapply(entries, is.numeric, TRUE)) # which is far quicker to write
    return(json(c("array", "int"), if (is_vector) unlist(entries) else entries))
  }
  if (is.null(value)) return(switch(kind, array = "[]", map = "{}", "null"))
  if (is.environment(value) && kind == "map") value <- as.list.environment(value, all.names = TRUE)
  if (is.matrix(value) && identical(item[1], "array")) value <- lapply(seq_len(nrow(value)), \(row) value[row, ])
  if (!is.atomic(value) && !is.list(value)) wrong_type(value)
  if (is.atomic(value) && length(value) == 1 && kind != "array" && kind != "map") return(scalars(type, value))
  texts <- if (is.list(value)) vapply(value, \(each) json(item, each), "") else scalars(item, value)
  if (kind == "map" && (length(value) == 0 || !is.null(names(value)))) {
    return(joined("{", paste0(quoted(as.character(names(value))), ":", texts, recycle0 = TRUE), "}"))
  }
  joined("[", texts, "]")
}

# R's own report of an error has no line numbers.
report <- function(error) {
  frames <- sys.nframe():max(1, sys.nframe() - 100) # all of a deep recursion's would take quadratic time
  lines <- rle(as.integer(unlist(lapply(frames, \(frame) attr(sys.call(frame), "srcref")[1]))))$values
  message("Error: ", conditionMessage(error), sprintf("\n  at solution.r:%d", lines[seq_len(min(length(lines), 20))]))
  quit(status = 1)
}

find <- function(name) {
  solution <- get0("Solution", globalenv(), inherits = FALSE)
  if ((is.list(solution) || is.environment(solution)) && is.function(solution[[name]])) return(solution[[name]])
  get0(name, globalenv(), mode = "function", inherits = FALSE) %||% stop("There is no function named ", name)
}

check_parameters <- function(name, count) {
  parameters <- names(formals(args(find(name))))
  if (length(parameters) < count && !"..." %in% parameters) stop("The parameters of ", name, " do not fit the problem")
}

run <- function(name, parameter_types, return_type) {
  options(expressions = 500000)
  types <- strsplit(as.character(parameter_types), "_")
  .cases <- lapply(seq_len(read_value("int")), \(case) lapply(types, read_value))
  close(input)
  path <- file.path(getwd(), "result.json") # the student may change directory
  list2env(list(ListNode = ListNode, TreeNode = TreeNode), globalenv())
  withCallingHandlers(error = report, {
    source("solution.r", keep.source = TRUE)
    check_parameters(name, length(types))
  })
  lines <- vapply(.cases, FUN.VALUE = "", \(.arguments) {
    # By name and by reference, or a warning would quote the whole function and its arguments.
    caller <- list2env(structure(list(find(name)), names = name), parent = environment())
    call <- as.call(c(as.name(name), lapply(seq_along(.arguments), \(i) bquote(.arguments[[.(i)]]))))
    value <- withCallingHandlers(eval(call, caller), error = report)
    tryCatch(
      if (return_type == "void") "{}" else paste0('{"result":', json(strsplit(return_type, "_")[[1]], value), "}"),
      mistake = conditionMessage
    )
  })
  writeLines(lines, path, useBytes = TRUE)
}
