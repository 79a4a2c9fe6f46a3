from spread import spread

input()
print(spread([int(word) for word in input().split()]))
