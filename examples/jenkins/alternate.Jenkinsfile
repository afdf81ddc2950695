// Profiles a pull request and its base in turns, in one job of a multibranch pipeline.
// The agent needs perf and flamereport's .deb. Replace `make` and `./bench` with your own.
pipeline {
    agent any
    stages {
        stage('Profile') {
            when { changeRequest() }
            steps {
                sh '''
                    rm -f diff.html summary.md
                    base=$(git merge-base "origin/$CHANGE_TARGET" HEAD)
                    /usr/share/flamereport/compare-refs --build make "$base" HEAD \
                        --report-url "${BUILD_URL}artifact/diff.html" -- ./bench
                '''
            }
            post {
                always { archiveArtifacts artifacts: 'diff.html, summary.md', allowEmptyArchive: true }
            }
        }
    }
}
