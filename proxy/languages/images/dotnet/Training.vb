Imports System

Module Program
    Function Gcd(a As Long, b As Long) As Long
        If b = 0 Then Return a
        Return Gcd(b, a Mod b)
    End Function

    Sub Main()
        Dim words = Console.ReadLine().Split(" "c)
        Dim places As New Dictionary(Of Integer, Integer)
        For i As Integer = 0 To words.Length - 1
            places(Integer.Parse(words(i))) = i
        Next
        For Each place In places
            Console.WriteLine(place.Key & " " & Gcd(place.Key, CLng(place.Value)))
        Next
    End Sub
End Module
