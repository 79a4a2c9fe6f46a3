void main() { IO.println(kotlin.KotlinVersion.CURRENT); }
